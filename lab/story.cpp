#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <freshet/lab.hpp>

namespace freshet::lab {
namespace {

using Words = std::vector<std::string>;

std::string line(std::string_view title, std::string_view text) {
  constexpr std::size_t kWidth = 84;
  std::string lines;
  while (text.size() > kWidth) {
    std::size_t const end = std::min(text.rfind(' ', kWidth), text.size() - 1);
    if (text[end] != ' ') break;
    lines += fmt::format("  {:<9} {}\n", std::exchange(title, ""), text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return lines + fmt::format("  {:<9} {}\n", title, text);
}

std::string joined(Words const& words, std::string_view between) {
  return words.empty() ? "nothing" : fmt::to_string(fmt::join(words, between));
}

// Of a long list, keeps the words near its start and near those in brackets.
Words abridged(Words const& words) {
  constexpr std::ptrdiff_t kNear = 16;
  auto const is_mark = [](std::string const& word) { return word.starts_with('['); };
  Words kept;
  for (auto word = words.begin(); word != words.end(); ++word) {
    auto const before = word - words.begin();
    if (before < 2 * kNear ||
        std::any_of(word - kNear, word + std::min(kNear, words.end() - word), is_mark)) {
      kept.push_back(*word);
    } else if (kept.back() != "...") {
      kept.emplace_back("...");
    }
  }
  return kept;
}

std::string edge_text(Edit const& edit, bool directed) {
  if (edit.op == Op::vertex) return edit.source;
  std::string const ends = edit.source + (directed ? "->" : "-") + edit.target;
  return edit.op == Op::remove || edit.weight == 1 ? ends : fmt::format("{} (weight {})", ends, edit.weight);
}

std::string changes_text(Experiment const& experiment, Edits const& changes) {
  verify::History history = experiment.history();
  Words words;
  for (Edit const& change : changes) {
    std::uint64_t const repeated = history.counters().repeated;
    history.append(change);
    char const* const verb = change.op == Op::remove                  ? "delete"
                             : history.counters().repeated > repeated ? "set"
                                                                      : "insert";
    words.push_back(
        fmt::format("[{}] {} {}", history.position(), verb, edge_text(change, experiment.directed)));
  }
  return joined(words, ", ");
}

// The rows in the order read, with `[1]` where change 1 landed, or `[1 at a]` for its half in a's row.
std::string order_text(Trial const& trial) {
  Words words;
  auto landing = trial.landings.begin();
  auto const land_until = [&](Point point) {
    for (; landing != trial.landings.end() && landing->point <= point; ++landing) {
      auto const other = landing + 1;
      bool const whole =
          other != trial.landings.end() && other->change == landing->change && other->point == landing->point;
      words.push_back(fmt::format("[{}{}]", landing->change + 1, whole ? "" : " at " + landing->row));
      if (whole) ++landing;
    }
  };
  for (Read const& read : trial.reads) {
    if (read.point.read == 0 && read.point.round > 0) {
      land_until({read.point.round - 1, Point::kAfterAll});
      words.emplace_back("|");  // a new round
    }
    land_until(read.point);
    if (read.moment == Probe::Moment::within_row) words.push_back(read.row);
    if (read.moment == Probe::Moment::degree) words.push_back("degree(" + read.row + ')');
  }
  land_until({Point::kAfterAll, 0});
  return joined(abridged(words), " ");
}

std::string cell_text(std::string const& cell, std::string const& title) {
  return title == "score" ? fmt::format("{:.4g}", std::strtod(cell.c_str(), nullptr)) : cell;
}

std::string result_text(verify::Claim const& claim) {
  Words rows;
  for (Words cells : claim.rows.cells) {
    std::ranges::transform(cells, claim.rows.header, cells.begin(), cell_text);
    rows.push_back('(' + joined(cells, ", ") + ')');
  }
  std::string span = fmt::format("for positions {}..{}", claim.first, claim.last);
  if (claim.rows.header.empty()) return span;
  return fmt::format("({}) = {}, {}", joined(claim.rows.header, ", "), joined(abridged(rows), " "), span);
}

}  // namespace

std::string tell(Experiment const& experiment, Trial const& trial) {
  Words edges;
  for (Edit const& edit : experiment.graph) edges.push_back(edge_text(edit, experiment.directed));
  std::string const ranks = experiment.ranks == 1 ? "" : fmt::format(", on {} ranks", experiment.ranks);
  std::string text = line("Graph", joined(abridged(edges), ", ") + ranks);
  text += line(trial.schedule.changes.size() == 1 ? "Change" : "Changes",
               changes_text(experiment, trial.schedule.changes));
  text += line("Reads", order_text(trial));
  if (!trial.results.empty()) text += line("Result", result_text(trial.results.back()));
  if (!trial.verdict.right()) text += line("But", trial.verdict.reason + '.');
  return text;
}

}  // namespace freshet::lab
