// Shortest paths and cores. play_checked() also compares every result with the serial checkers.
#include "tests/kernels/copies/shapes.hpp"

namespace freshet::test {
namespace {

constexpr char const* kWeighted = "src,dst,weight";

TEST(Sssp, TakesTheLighterWayAndLeavesOutTheUnreached) {
  auto const played =
      play_checked({.graph = "1 2 4;1 3 1;3 2 1.5;2 4 1e300;5 1 1",
                    .options = {.directed = true,
                                .graph_columns = kWeighted,
                                .analyses = {"sssp:source=1", "sssp:source=nobody,as=none"}}});
  if (!played) return;
  EXPECT_THAT(played->rows.at("sssp").at("2"), testing::ElementsAre("2.5", "3"));
  EXPECT_EQ(played->value("sssp", "4"), 1e300);
  EXPECT_EQ(played->rows.at("sssp").size(), 4U);
  EXPECT_THAT(played->rows.at("none"), testing::IsEmpty());
}

TEST(Sssp, ANegativeWeightIsABadLine) {
  auto const played = play_checked({.graph = "1 2 4;1 3 5;3 2 -3;2 4 1",
                                    .options = {.directed = true,
                                                .graph_columns = kWeighted,
                                                .skip_bad_lines = true,
                                                .analyses = {"sssp:source=1"}}});
  if (!played) return;
  EXPECT_EQ(played->summary.bad_lines, 1U);
  EXPECT_EQ(played->value("sssp", "4"), 5);
}

TEST(Sssp, ZeroWeightsStillGiveATree) {
  std::string graph;
  for (char const c : grid(20, 20)) graph += c == ';' ? std::string(" 0;") : std::string(1, c);
  auto const played = play_checked(
      {.graph = graph, .options = {.graph_columns = kWeighted, .analyses = {"sssp:source=7"}, .threads = 3}});
  if (played) EXPECT_EQ(played->value("sssp", "399"), 0);
}

TEST(Sssp, RunsAheadOnALongPathAndStillFindsTheShortcut) {
  auto const played =
      play_checked({.graph = path(600) + "0 500", .options = {.analyses = {"sssp:source=0"}}});
  if (played) EXPECT_EQ(played->value("sssp", "300"), 201);
}

TEST(Kcore, PeelsATailAndCountsAnEdgeBothWaysOnce) {
  auto const played = play_checked({.graph = "0 1;0 2;0 3;1 2;1 3;2 3;3 4;4 2;lone lone;6 5;" + path(300, 4),
                                    .options = {.directed = true, .analyses = {"kcore"}}});
  if (!played) return;
  EXPECT_EQ(played->value("kcore", "0"), 3);
  EXPECT_EQ(played->value("kcore", "4"), 2);
  EXPECT_EQ(played->value("kcore", "5"), 1);
  EXPECT_EQ(played->value("kcore", "lone"), 0);
}

}  // namespace
}  // namespace freshet::test
