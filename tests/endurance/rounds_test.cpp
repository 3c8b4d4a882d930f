// Whatever an analysis carries from round to round is still right after very many of them.
#include <cmath>
#include <deque>
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <freshet/round.hpp>
#include <freshet/verify.hpp>

#include "comm/ask_names.hpp"
#include "engine/output/tables.hpp"
#include "kernels/rounds/driver.hpp"
#include "partition/writer.hpp"
#include "tests/support/scenario.hpp"
#include "verify/run/replayed_alerts.hpp"

namespace freshet::test {
namespace {

using Edits = std::vector<verify::Edit>;

// A round costs tens of times as much on several ranks that share cores, or under a sanitizer.
std::size_t rounds() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return world().size() == 1 ? 4'000 : 500;
#else
  return world().size() == 1 ? 200'000 : 1'000;
#endif
}

void add(Edits& edits, Op op, int source, int target, double time = kNoTime) {
  edits.push_back({op, std::to_string(source), std::to_string(target), 1, time});
}

// By turns an edge flaps, random flows pass through the window, and a clique is built and taken apart.
Edits flaps_flows_and_cliques() {
  constexpr int kHosts = 16;
  constexpr int kClique = 9;
  std::mt19937 random(1);
  auto const host = [&] { return static_cast<int>(random() % kHosts); };
  Edits edits;
  while (edits.size() < rounds()) {
    int const u = host();
    int const v = host();
    for (int flap = 0; flap < 150; ++flap) add(edits, flap % 2 == 0 ? Op::insert : Op::remove, u, v);
    for (int flow = 0; flow < 150; ++flow) {
      int const source = host();
      add(edits, Op::insert, source, host(), static_cast<double>(edits.size()));
    }
    for (Op const op : {Op::insert, Op::remove}) {
      for (int pair = 0; pair < kClique * kClique; ++pair)
        add(edits, op, (u + pair / kClique) % kHosts, (u + pair % kClique) % kHosts);
    }
  }
  return edits;
}

// Layers of two vertices are joined and parted again, so that Katz's scores go from 1 to α^7 and back.
Edits rising_and_falling_layers() {
  constexpr int kLayers = 8;
  std::mt19937 random(2);
  std::vector<std::pair<int, int>> edges;
  for (int u = 0; u < 2 * (kLayers - 1); ++u) {
    for (int const v : {0, 1}) edges.emplace_back(u, u / 2 * 2 + 2 + v);
  }
  Edits edits;
  while (edits.size() < rounds()) {
    for (Op const op : {Op::insert, Op::remove}) {
      std::ranges::shuffle(edges, random);
      for (auto const& [u, v] : edges) add(edits, op, u, v);
    }
  }
  return edits;
}

// Separate edges, which make a graph so large that trackers work around a change and do not start afresh.
Edits bystanders(int count) {
  Edits edits;
  for (int edge = 0; edge < count; ++edge) add(edits, Op::insert, 1000 + 2 * edge, 1001 + 2 * edge);
  return edits;
}

// A rank's store, written by the test's own thread, since waking others would take most of the time.
class Replay {
 public:
  Replay(StoreOptions const& options, std::optional<double> window, Repeat repeat, Edits const& graph,
         std::vector<AnalysisPlan> const& plans)
      : store(options), writer_(store, window) {
    if (std::ranges::any_of(plans, [](AnalysisPlan const& plan) { return plan.needs.insertions; }))
      writer_.keep(KeptTimes::all);
    writer_.weigh_by(repeat);
    for (verify::Edit const& edit : graph) writer_.load(routed(edit));
    writer_.finish_loading();
    for (int reader = 0; AnalysisPlan const& plan : plans) {
      if (plan.mode == Mode::track) writer_.admit_reader(reader++, plan.needs);
    }
  }

  void apply(verify::Edit const& edit) {
    Position const before = store.progress.finished();
    writer_.stage(routed(edit), before);
    if (edit.time != kNoTime) clock_ = edit.time;
    writer_.stage_rises({{before + 1, clock_}});
    writer_.begin(before + 1);
    writer_.apply_until(before + 1);
    writer_.finish(clock_);
  }

  Store store;

 private:
  [[nodiscard]] ChangeBlock routed(verify::Edit const& edit) const {
    auto const is_mine = [](std::string const& name) {
      return owner_of(Name::of(name), world().size()) == world().rank();
    };
    if (!is_mine(edit.source) && !is_mine(edit.target)) return {};
    ChangeBlock block{.weights = {edit.weight}, .times = {edit.time}, .clocks = {clock_}};
    block.changes.push_back({block.texts.pack(edit.source), block.texts.pack(edit.target), edit.op});
    return block;
  }

  Writer writer_;
  double clock_ = kNoClock;
};

// Collective. It has rows on rank 0.
verify::Claim as_claim(std::string const& kind, Outcome const& outcome, Table const& table,
                       Store const& store) {
  verify::Claim claim{.kind = kind,
                      .mode = name_of(outcome.mode),
                      .first = number(outcome.first),
                      .last = number(outcome.last),
                      .facts = {outcome.facts.begin(), outcome.facts.end()}};
  ResultRows const rows = with_names(world(), store.names, highest_rows(world(), table, 1'000'000));
  for (ResultRows::Column const& column : rows.columns) {
    claim.rows.header.push_back(column.title);
    std::visit(
        [&](auto const& cells) {
          claim.rows.cells.resize(cells.size());
          for (std::size_t row = 0; row < cells.size(); ++row)
            claim.rows.cells[row].push_back(fmt::to_string(cells[row]));
        },
        column.cells);
  }
  return claim;
}

// From its definition, and without the checkers' allowance for rounding.
long double true_residual(verify::Claim const& claim, verify::History const& history) {
  verify::Graph const graph = history.allowed(claim.first, claim.last).steady;
  long double const alpha = std::get<double>(claim.facts.at("alpha"));
  std::vector<long double> x(graph.size());
  for (auto const& row : claim.rows.cells) x.at(history.find(row[0])) = std::stod(row[1]);
  bool const walks = claim.kind == "pagerank";
  std::vector<int> out(graph.size());
  graph.for_each_arc([&](verify::Vertex from, verify::Vertex /*to*/) { ++out[from]; });
  long double jump = 1 - alpha;
  auto const vertices = static_cast<long double>(claim.rows.cells.size());
  for (verify::Vertex v = 0; v < graph.size(); ++v) jump += out[v] == 0 ? alpha * x[v] : 0;
  std::vector<long double> next(graph.size(), walks ? jump / vertices : 1);
  graph.for_each_arc(
      [&](verify::Vertex from, verify::Vertex to) { next[to] += alpha * x[from] / (walks ? out[from] : 1); });
  long double sum = 0;
  for (verify::Vertex v = 0; v < graph.size(); ++v) sum += x[v] > 0 ? std::abs(next[v] - x[v]) : 0;
  return walks ? sum : sum / vertices;
}

void check(std::vector<verify::Claim> const& claims, verify::History const& history) {
  for (verify::Claim const& claim : claims) {
    SCOPED_TRACE(fmt::format("{} in mode {} at {}", claim.kind, claim.mode, claim.first));
    verify::Verdict const verdict = verify::check(claim, history);
    ASSERT_TRUE(verdict.right()) << verdict.reason;
    if (claim.facts.contains("residual") && !claim.facts.contains("weighted"))
      ASSERT_LE(true_residual(claim, history), std::get<double>(claim.facts.at("residual")));
  }
}

// Collective. They arrive on rank 0.
void hear_alerts(Store const& store, Position position, std::vector<Alert> alerts,
                 std::vector<PathStep> steps, verify::Analysis& heard) {
  alerts = world().gather_at_root(std::move(alerts));
  steps = world().gather_at_root(std::move(steps));
  std::vector<VertexId> vertices;
  for (auto step = steps.begin(); Alert const& alert : alerts) {
    vertices.insert(vertices.end(), {alert.vertex, alert.reaches ? alert.via : alert.vertex});
    for (std::uint32_t n = 0; n < alert.steps; ++n) vertices.push_back(step++->vertex);
  }
  std::vector<std::string> const names = ask_names(world(), store.names, vertices);
  auto name = names.begin();
  for (auto step = steps.begin(); Alert const& alert : alerts) {
    std::vector<double> times;
    std::vector<double> weights;
    for (std::uint32_t n = 1; n < alert.steps; ++n)
      times.push_back(step[n - 1].time), weights.push_back(step[n - 1].weight);
    heard.alerts.push_back({name[0],
                            alert.reaches,
                            name[1],
                            position == Position{},
                            number(position),
                            {},
                            {name + 2, name + 2 + alert.steps},
                            times,
                            true,
                            alert.value,
                            weights});
    name += 2 + alert.steps;
    step += alert.steps;
  }
}

// Runs a round for each change, and checks some 200 of each analysis. Returns those on rank 0.
std::vector<verify::Claim> endure(Edits const& graph, Edits const& stream, RunOptions const& options) {
  std::vector<AnalysisPlan> plans;
  for (std::string const& text : options.analyses) plans.push_back(plan_analysis(text, built_in_kinds(), {}));
  verify::Rules const rules{*options.directed, std::optional<double>(options.window),
                            options.drop_isolated == true, options.repeat.value_or(Repeat::last)};
  Replay replay({rules.directed, world().rank(), world().size(), 0, 1000, rules.drop_isolated},
                options.window, rules.repeat, graph, plans);
  std::deque<Driver> drivers;
  std::vector<verify::Analysis> heard(plans.size());
  for (int tracker = 0; AnalysisPlan & plan : plans) {
    auto const on_alerts = [&, i = drivers.size()](Round& round, std::vector<Alert> alerts,
                                                   std::vector<PathStep> steps) {
      hear_alerts(replay.store, round.last(), std::move(alerts), std::move(steps), heard[i]);
    };
    drivers.emplace_back(plan, replay.store, world(), RoundOptions{.on_alerts = on_alerts}, tracker);
    tracker += plan.mode == Mode::track ? 1 : 0;
  }

  std::size_t const stride = rounds() / 200 | 1;
  std::vector<verify::Claim> claims;
  for (std::size_t position = 0; position <= stream.size(); ++position) {
    if (position > 0) replay.apply(stream[position - 1]);
    for (std::size_t i = 0; i < plans.size(); ++i) {
      Outcome const outcome = drivers[i].run_round().value();
      EXPECT_EQ(number(outcome.first), position);
      if (position % stride != 0 && position != stream.size()) continue;
      claims.push_back(as_claim(plans[i].kind, outcome, drivers[i].table(), replay.store));
      if (plans[i].needs.positions) heard[i].rounds.push_back({.claim = claims.back()});
    }
  }
  if (!world().is_root()) return {};

  verify::History history(rules);
  for (verify::Edit const& edit : graph) history.load(edit);
  for (verify::Edit const& edit : stream) history.append(edit);
  check(claims, history);
  for (verify::Analysis const& analysis : heard) {
    if (analysis.rounds.empty()) continue;
    std::uint64_t right = 0;
    EXPECT_EQ(verify::replay_alerts(analysis, history, right).reason, "");
    EXPECT_GT(right, 0U);
  }
  return claims;
}

class Endurance : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Directed, Endurance, testing::Bool());

TEST_P(Endurance, Trackers) {
  endure(bystanders(30), flaps_flows_and_cliques(),
         {.directed = GetParam(),
          .window = 25,
          .analyses = {GetParam() ? "pagerank" : "pagerank:alpha=0.5", "katz", "components", "bfs:source=0",
                       "reach:to=0,exact=false", "triangles", "communities"}});
}

TEST_P(Endurance, TrackersWithoutIsolatedVertices) {
  endure(bystanders(30), flaps_flows_and_cliques(),
         {.directed = GetParam(),
          .window = 25,
          .analyses = {GetParam() ? "pagerank:alpha=0.5" : "katz", "components", "reach:to=0"},
          .drop_isolated = true});
}

TEST(Magnitudes, WeightsAndAlertsDoNotDrift) {
  Edits stream = flaps_flows_and_cliques();
  std::mt19937 random(3);
  for (verify::Edit& edit : stream)
    edit.weight = static_cast<double>(random() % 10) / (random() % 50 == 0 ? 1e-12 : 10);
  endure(bystanders(30), stream,
         {.directed = true,
          .window = 25,
          .analyses = {"pagerank:weighted=true,from=0,alpha=0.5", "degree:weighted=true,above=1.5",
                       "sssp:mode=track,source=0", "reach:to=0,ordered=true,paths=true", "cycles",
                       "communities:weighted=true"},
          .repeat = Repeat::sum});
}

TEST_P(Endurance, LiveSolvers) {
  endure(bystanders(1), flaps_flows_and_cliques(),
         {.directed = GetParam(), .window = 25, .analyses = {"pagerank:mode=live", "katz:mode=live"}});
}

TEST(Magnitudes, KatzOutlastsScoresThatRiseAndFall) {
  std::vector<verify::Claim> const claims =
      endure(bystanders(25), rising_and_falling_layers(),
             {.directed = true, .analyses = {"katz:alpha=99.9", "katz:alpha=99.9,mode=live,as=live"}});
  if (!world().is_root()) return;
  std::vector<double> tops;
  tops.reserve(claims.size());
  for (verify::Claim const& claim : claims) tops.push_back(std::stod(claim.rows.cells.at(0).at(1)));
  EXPECT_GT(std::ranges::max(tops), 1e15);
  EXPECT_LT(std::ranges::min(tops), 1e3);
}

}  // namespace
}  // namespace freshet::test
