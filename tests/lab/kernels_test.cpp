// Every built-in analysis, in each of its modes, survives the explorer.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tests/lab/survival.hpp"

namespace freshet::lab {
namespace {

using KeysByKind = std::map<std::string, std::string>;
KeysByKind const kRequired{{"bfs", ",source=a"}, {"sssp", ",source=a"}, {"reach", ",to=d"}};
// All pairs of points are affordable only over a few iterations.
KeysByKind const kBrief{{"pagerank", ",alpha=0.2,tol=0.05"}, {"katz", ",alpha=0.1,tol=0.1"}};
KeysByKind const kLoose{{"pagerank", ",alpha=0.5,tol=0.01"}, {"katz", ",tol=0.05"}};

struct Subject {
  std::string kind;
  Mode mode;
  std::string keys{};

  [[nodiscard]] std::string analysis(KeysByKind const& more = kBrief) const {
    auto const own = [&](KeysByKind const& all) { return all.contains(kind) ? all.at(kind) : ""; };
    return kind + ":mode=" + name_of(mode) + (keys.starts_with(",from") ? "" : own(kRequired)) + own(more) +
           keys;
  }
  [[nodiscard]] std::vector<bool> directions() const {
    return kind == "cycles" ? std::vector{true} : std::vector{false, true};
  }
  // With weights or times, if it looks at them.
  [[nodiscard]] Edits graph(std::string const& text) const {
    Edits graph = edits(text);
    if (kind == "sssp" || kind == "subgraph" || keys.ends_with("weighted=true")) graph.front().weight = 3;
    for (double time = 0; Edit & edit : graph) {
      if (kind == "cycles" || keys.ends_with("paths=true")) edit.time = time = std::fmod(time + 3, 5);
    }
    return graph;
  }
  friend void PrintTo(Subject const& subject, std::ostream* out) { *out << subject.analysis(); }
};

std::vector<Subject> subjects(std::set<Mode> const& modes) {
  std::vector<Subject> all;
  for (Kind const& kind : built_in_kinds()) {
    if (kind.name == "bursts" || kind.name == "features") continue;  // they read the tape
    for (Mode const mode : kind.modes) {
      if (modes.contains(mode)) all.push_back({kind.name, mode});
    }
  }
  for (Subject const& subject :
       std::vector<Subject>{{"reach", Mode::track, ",exact=true,paths=true"},
                            {"reach", Mode::track, ",from=a,ordered=true,paths=true"},
                            {"reach", Mode::track, ",exact=true,ordered=true,paths=true"},
                            {"reach", Mode::track, ",ignore=b,exact=false"},
                            {"cycles", Mode::track, ",ordered=true"},
                            {"degree", Mode::live, ",weighted=true"},
                            {"degree", Mode::live, ",ignore=b"},
                            {"degree", Mode::track, ",above=1.5,exact=true,weighted=true"},
                            {"pagerank", Mode::live, ",from=d,weighted=true"},
                            {"pagerank", Mode::track, ",from=d,weighted=true"},
                            {"communities", Mode::track, ",weighted=true"}}) {
    if (modes.contains(subject.mode)) all.push_back(subject);
  }
  return all;
}

std::string subject_name(testing::TestParamInfo<Subject> const& info) {
  return info.param.kind + '_' + name_of(info.param.mode) +
         (info.param.keys.empty() ? "" : '_' + std::to_string(info.index));
}

// A triangle with a tail: there are bridges and cycles to break and to make.
constexpr char const* kKite = "a b; b c; c a; c d";
constexpr char const* kPath = "a b; b d";
// The row of `a` is full.
constexpr char const* kStar = "a b; a c; a d; a e; a f; a g; a h; a i; j b; j c";

// In a larger graph, searches go top-down and the solvers push around the changes.
std::string with_bystanders(std::string graph, int count) {
  while (count > 0) graph += ';' + std::to_string(count--);
  return graph;
}

class EveryKernel : public testing::TestWithParam<Subject> {};
class EveryTracker : public EveryKernel {};
INSTANTIATE_TEST_SUITE_P(, EveryKernel, testing::ValuesIn(subjects({Mode::live, Mode::track, Mode::copy})),
                         subject_name);
INSTANTIATE_TEST_SUITE_P(, EveryTracker, testing::ValuesIn(subjects({Mode::track})), subject_name);

TEST(Path, HasAVertexOnEveryRank) {
  for (int const ranks : {2, 3}) {
    std::set<Rank> owners;
    for (char const* const name : {"a", "b", "d"}) owners.insert(owner_of(Name::of(name), ranks));
    EXPECT_EQ(owners.size(), ranks);
  }
}

TEST_P(EveryKernel, LeavesOutIsolatedVerticesUnderAnySchedule) {
  for (int const ranks : {1, 2}) {
    for (bool const directed : GetParam().directions()) {
      Explorer explorer({.analysis = GetParam().analysis(),
                         .graph = GetParam().graph("a b; c d"),
                         .directed = directed,
                         .ranks = ranks,
                         .drop_isolated = true});
      EXPECT_TRUE(survived(explorer, explorer.explore({.changes = edits("- a b; - c d; d a; b e"),
                                                       .halves_apart = ranks == 1})));
      EXPECT_TRUE(survived(explorer, explorer.sample(40, 8, ranks)));
    }
  }
}

TEST_P(EveryKernel, SurvivesAllOneChangeSchedules) {
  if (GetParam().kind == "cycles") GTEST_SKIP() << "it reads no row until it has a change to take in";
  for (int const ranks : {1, 2, 3}) {
    for (bool const directed : GetParam().directions()) {
      // Ranks, direction and tracking each multiply the work.
      bool const tracked = GetParam().mode == Mode::track;
      int const burdens = int{ranks > 1} + int{directed} + int{tracked} +
                          (GetParam().keys.ends_with("weighted=true") ? 2 : 0);
      char const* const graph = burdens <= 1 && ranks < 3 ? kKite : kPath;
      Explorer explorer({GetParam().analysis(), GetParam().graph(graph), directed, ranks});
      ASSERT_TRUE(survived(explorer, explorer.explore({.halves_apart = burdens < 3})));
    }
  }
}

TEST(LiveBfs, SurvivesAllOneChangeSchedulesTopDownAndWhenItTurns) {
  for (int const ranks : {1, 2}) {
    for (int const bystanders : {8, 20}) {
      Explorer explorer({"bfs:mode=live,source=a", edits(with_bystanders(kKite, bystanders)), false, ranks});
      ASSERT_TRUE(survived(explorer, explorer.explore()));
    }
  }
}

TEST_P(EveryKernel, SurvivesARowBeingRebuiltUnderItsRead) {
  if (GetParam().kind == "cycles") GTEST_SKIP() << "it reads no row until it has a change to take in";
  for (int const ranks : {1, 2}) {
    for (bool const directed : GetParam().directions()) {
      Explorer explorer({GetParam().analysis(), edits(kStar), directed, ranks});
      // A ninth neighbour, and the run's first weight.
      ASSERT_TRUE(
          survived(explorer, explorer.explore({.changes = edits("a j; a b 3"), .halves_apart = false})));
    }
  }
}

TEST_P(EveryKernel, SurvivesASampleOfLongerStreams) {
  for (int const ranks : {1, 2, 3, 4}) {
    for (bool const directed : GetParam().directions()) {
      for (char const* const graph : {kKite, kStar}) {
        Explorer explorer({GetParam().analysis(kLoose), GetParam().graph(graph), directed, ranks});
        ASSERT_TRUE(survived(explorer, explorer.sample(100 / ranks / ranks, 8, ranks)));
      }
    }
  }
}

TEST_P(EveryKernel, SurvivesWritersThatOvertakeEachOther) {
  std::size_t overtaken = 0;
  for (int const ranks : {1, 2}) {
    for (bool const directed : GetParam().directions()) {
      Explorer explorer({.analysis = GetParam().analysis(kLoose),
                         .graph = GetParam().graph(kKite),
                         .directed = directed,
                         .ranks = ranks,
                         .drop_isolated = directed,
                         .writers = 3});
      ASSERT_TRUE(survived(explorer, explorer.sample(100 / ranks / ranks, 8, ranks)));
      for (int writer = 0; writer < 3 && ranks == 1; ++writer) {
        Schedule const schedule{edits("a d; b e; - a c"), 3, std::vector(8, Step{{0, 1}, kRoot, writer})};
        overtaken += !std::ranges::is_sorted(explorer.play(schedule).landings, {}, &Landing::change);
      }
    }
  }
  EXPECT_GT(overtaken, 0U);
}

TEST_P(EveryTracker, TakesBackAChangeThatUndoesWhatItIsTakingIn) {
  if (GetParam().kind == "degree") GTEST_SKIP() << "it takes in changes without reading a row";
  for (int const ranks : {1, 2, 3}) {
    for (bool const directed : GetParam().directions()) {
      Explorer explorer({GetParam().analysis(), edits(kKite), directed, ranks});
      Search const search{
          .changes = edits("c d; - b d; - c a"), .earlier = edits("- c d; b d"), .halves_apart = ranks == 1};
      ASSERT_TRUE(survived(explorer, explorer.explore(search)));
    }
  }
}

TEST_P(EveryTracker, SurvivesASampleOfChangesThatAreFewForTheGraph) {
  for (int const ranks : {1, 2, 3}) {
    for (bool const directed : GetParam().directions()) {
      Explorer explorer({GetParam().analysis(kLoose), edits(with_bystanders(kKite, 250)), directed, ranks});
      ASSERT_TRUE(survived(explorer, explorer.sample(15, 4, ranks)));
    }
  }
}

TEST_P(EveryTracker, StaysValidWhenItFallsOffTheLog) {
  for (int const ranks : {1, 2, 3}) {
    for (bool const directed : GetParam().directions()) {
      Explorer explorer({GetParam().analysis(kLoose), edits(kKite), directed, ranks, 1});
      ASSERT_TRUE(survived(explorer, explorer.sample(150 / ranks / ranks, 10, ranks)));
    }
  }
}

}  // namespace
}  // namespace freshet::lab
