#include "tests/support/scenario.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include <gtest/gtest.h>
#include <unistd.h>

namespace freshet::test {
namespace {

std::string as_lines(std::string text) {
  std::ranges::replace(text, ';', '\n');
  return text + '\n';
}

// For names without commas or quotes.
std::map<std::string, std::vector<std::string>> read_rows(std::string const& path) {
  std::map<std::string, std::vector<std::string>> rows;
  std::ifstream file(path);
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::istringstream cells(line);
    std::string cell;
    std::getline(cells, cell, ',');
    for (auto& row = rows[cell]; std::getline(cells, cell, ',');) row.push_back(cell);
  }
  return rows;
}

std::string vertex_name(int number) {
  if (number % 5 == 3) return "v" + std::to_string(number);
  if (number % 5 == 4) return "10.0." + std::to_string(number / 256) + '.' + std::to_string(number % 256);
  return std::to_string(number);
}

}  // namespace

Scratch::Scratch() : folder_(testing::TempDir() + "freshet-XXXXXX") {
  if (world().is_root() && mkdtemp(folder_.data()) == nullptr) ADD_FAILURE() << "cannot make " << folder_;
  folder_ = world().broadcast(folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  if (world().is_root()) std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(std::string const& name, std::string const& text) const {
  if (world().is_root()) std::ofstream(path(name)) << text;
  world().any(false);
  return path(name);
}

std::vector<ResultEvent> Played::results(std::string const& label) const {
  std::vector<ResultEvent> found = all<ResultEvent>();
  std::erase_if(found, [&](ResultEvent const& result) { return result.analysis != label; });
  return found;
}

Fact const& fact(ResultEvent const& result, std::string const& key) {
  auto const found = std::ranges::find(result.facts, key, &Facts::value_type::first);
  return result.facts.at(found - result.facts.begin()).second;
}

std::optional<Played> play(Scenario scenario) {
  Scratch const scratch;
  RunOptions& options = scenario.options;
  if (!scenario.graph.empty()) options.graph = scratch.write("graph.txt", as_lines(scenario.graph));
  if (!scenario.stream.empty()) options.streams = {scratch.write("stream.txt", as_lines(scenario.stream))};
  options.out = scratch.path("out");
  options.keep_rounds = true;

  Played played;
  Host const host{.listener = [&](Event const& event) { played.events.push_back(event); },
                  .pushes = false,
                  .probe = scenario.probe};
  played.summary = Engine(MPI_COMM_WORLD, options, host).finish();
  if (!world().is_root()) return std::nullopt;

  played.report = verify::verify_run(options.out);
  for (std::string const& wrong : played.report.wrong) ADD_FAILURE() << wrong;
  for (ResultEvent const& result : played.all<ResultEvent>()) {
    if (result.final) played.rows[result.analysis] = read_rows(options.out + '/' + result.analysis + ".csv");
  }
  return played;
}

std::optional<Played> play_checked(Scenario scenario) {
  std::size_t const analyses = scenario.options.analyses.size();
  auto played = play(std::move(scenario));
  if (!played) return played;
  for (auto const& gap : played->report.unchecked)
    ADD_FAILURE() << "unchecked: " << gap.subject << ": " << gap.reason;
  for (TroubleEvent const& trouble : played->all<TroubleEvent>()) {
    EXPECT_NE(trouble.kind, TroubleEvent::Kind::error) << trouble.message;
  }
  EXPECT_EQ(played->rows.size(), analyses) << "every analysis has a final result";
  return played;
}

std::string churn(unsigned seed, int vertices, int changes, double delete_share, bool weights) {
  std::mt19937 random(seed);
  std::vector<std::string> edges;
  std::string text;
  for (int change = 0; change < changes; ++change) {
    int const in_use = std::min(vertices, 2 + vertices / 4 + change * vertices / changes);
    auto const pick = [&] { return vertex_name(static_cast<int>(random() % in_use)); };
    std::string edge = pick();
    edge += ' ' + pick();
    bool const deletes = std::bernoulli_distribution(delete_share)(random);
    if (!deletes) {
      edges.push_back(edge);
    } else if (!edges.empty() && random() % 16 != 0) {
      std::swap(edges[random() % edges.size()], edges.back());
      edge = edges.back();
      edges.pop_back();
    }
    text += (deletes ? "- " : "+ ") + edge + (weights ? ' ' + std::to_string(random() % 20) + ".5\n" : "\n");
  }
  return text;
}

void Dawdler::at(Moment /*moment*/, Owned /*v*/, Side /*side*/) {
  thread_local std::minstd_rand random;
  if (random() % 128 == 0) usleep(20);
}

}  // namespace freshet::test
