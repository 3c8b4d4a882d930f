// The valid copy, and every analysis on it while the graph changes.
#include <freshet/error.hpp>

#include "kernels/rounds/plan.hpp"
#include "tests/kernels/copies/shapes.hpp"

namespace freshet::test {
namespace {

std::vector<std::string> all_on_copy(std::string const& keys) {
  return {"subgraph:" + keys,
          "sssp:source=1," + keys,
          "kcore:" + keys,
          "scc:" + keys,
          "betweenness:" + keys,
          "diameter:" + keys,
          "pagerank:mode=copy," + keys,
          "katz:mode=copy," + keys,
          "components:mode=copy," + keys,
          "bfs:mode=copy,source=1," + keys,
          "triangles:mode=copy," + keys};
}

TEST(Copy, CoversTheVerticesThatAKeyPicks) {
  Scratch const scratch;
  std::string const names = scratch.write("names.txt", "1\n2\n3\n5\nnobody\n");
  for (bool const directed : {false, true}) {
    auto const played = play_checked(
        {.graph = path(9) + "3 1;2 1",
         .options = {.directed = directed,
                     .analyses = {"subgraph", "subgraph:as=listed,vertices=" + names,
                                  "subgraph:as=near,around=4,hops=2", "subgraph:as=alone,around=4,hops=0",
                                  "subgraph:as=none,around=nobody"}}});
    if (!played) continue;
    auto const size = [&](std::string const& label) {
      return std::pair<int, int>(final_count(*played, label, "copy_vertices"),
                                 final_count(*played, label, "copy_edges"));
    };
    int const both_ways = directed ? 1 : 0;
    EXPECT_EQ(size("subgraph"), std::pair(9, 9 + both_ways));
    EXPECT_EQ(size("listed"), std::pair(4, 3 + both_ways));
    EXPECT_EQ(size("near"), std::pair(6, 6 + both_ways));
    EXPECT_EQ(size("alone"), std::pair(1, 0));
    EXPECT_EQ(size("none"), std::pair(0, 0));
  }
}

TEST(Copy, ServesGraphsWithFewerVerticesThanRanks) {
  for (char const* graph : {"# empty", "1 1", "1 2"}) {
    auto const played = play_checked({.graph = graph, .options = {.analyses = all_on_copy("witness=true")}});
    if (played) EXPECT_EQ(played->report.right, 11U) << graph;
  }
}

TEST(Copy, ResultsAreValidAmidChanges) {
  Scratch const scratch;
  std::string const names = scratch.write("names.txt", "0\n1\n2\nv3\n10.0.0.4\n5\n6\n7\nv8\n");
  Dawdler dawdler;
  std::ptrdiff_t overlapping = 0;
  for (unsigned seed = 0; seed < 4; ++seed) {
    RunOptions options{.directed = seed % 2 == 1,
                       .columns = "op,src,dst,weight",
                       .batch = 8,
                       .rate = 20'000,
                       .analyses = all_on_copy("witness=true,every=20ms"),
                       .threads = seed < 2 ? 1 : 3};
    options.analyses.push_back("sssp:as=listed,source=1,witness=true,every=20ms,vertices=" + names);
    options.analyses.emplace_back("kcore:as=near,around=1,hops=2,witness=true,every=20ms");
    // The starting graph has no weights, so the first ones come while a copy is being taken.
    auto const played =
        play_checked({churn(seed, 300, 700, 0), churn(seed, 320, 2000, 0.45, true), options, &dawdler});
    if (!played) continue;
    overlapping +=
        std::ranges::count_if(played->all<ResultEvent>(), [](auto const& r) { return r.first < r.last; });
  }
  if (world().is_root()) EXPECT_GT(overlapping, 0);
}

TEST(Copy, WorkersShareALargeGraph) {
  for (bool const directed : {false, true}) {
    auto const played =
        play_checked({.graph = churn(7, 12'000, 30'000, 0, true),
                      .options = {.directed = directed,
                                  .graph_columns = "op,src,dst,weight",
                                  .analyses = {"subgraph", "sssp:source=1", "kcore", "pagerank:mode=copy",
                                               "katz:mode=copy", "components:mode=copy",
                                               "bfs:mode=copy,source=1", "triangles:mode=copy"},
                                  .threads = 2}});
    if (played) EXPECT_GT(played->rows.at("sssp").size(), 2000U);
  }
}

TEST(Copy, LiveModeIsRefusedWithTheReason) {
  for (std::string const kind : {"sssp", "betweenness", "kcore", "diameter"}) {
    EXPECT_THAT([&] { plan_analysis(kind + ":mode=live", built_in_kinds(), {}); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr("would be invalid")));
  }
}

TEST(Copy, AnalysesOfAPartKnowNothingOfTheRest) {
  for (bool const directed : {false, true}) {
    auto const played =
        play_checked({.graph = path(9) + "3 1;20 21",
                      .options = {.directed = directed, .analyses = all_on_copy("around=2,hops=2")}});
    if (!played) continue;
    for (char const* const label : {"pagerank", "katz", "components"})
      EXPECT_EQ(played->rows.at(label).size(), 5U) << label;
    EXPECT_EQ(final_count(*played, "components", "components"), 1);
  }
}

TEST(Copy, FollowsAWindowAcrossAResume) {
  Scratch const scratch;
  std::string flows;
  for (int time = 0; time < 600; ++time)
    flows +=
        std::to_string(time % 7) + ' ' + std::to_string(time * time % 23) + ' ' + std::to_string(time) + '\n';
  RunOptions options{.streams = {scratch.write("flows", flows)},
                     .columns = "src,dst,time",
                     .window = 40,
                     .batch = 100,
                     .sync = true,
                     .analyses = all_on_copy("witness=true"),
                     .checkpoint = scratch.path("saved"),
                     .resume = true};
  for (std::uint64_t const limit : {250, 600}) {
    options.limit = limit;
    if (auto const played = play_checked({.options = options}))
      EXPECT_GT(played->summary.counts.expired, limit / 4);
  }
}

TEST(Copy, KatzThatDivergesIsAnError) {
  auto const played = play(
      {.graph = "1 2;2 3;3 1;3 4", .options = {.directed = true, .analyses = {"katz:mode=copy,alpha=1.5"}}});
  if (played)
    EXPECT_THAT(played->all<TroubleEvent>().at(0).message, testing::HasSubstr("alpha=1.5 diverges"));
}

}  // namespace
}  // namespace freshet::test
