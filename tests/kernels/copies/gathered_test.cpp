// Betweenness and diameter. play_checked() also compares every result with a search from every vertex.
#include "tests/kernels/copies/shapes.hpp"

namespace freshet::test {
namespace {

TEST(Betweenness, SplitsAPairAmongItsShortestPaths) {
  for (bool const directed : {false, true}) {
    auto const played = play_checked(
        {.graph = "0 1;0 2;1 3;2 3;3 4", .options = {.directed = directed, .analyses = {"betweenness"}}});
    if (!played) continue;
    EXPECT_EQ(played->value("betweenness", "1"), 1);
    EXPECT_EQ(played->value("betweenness", "3"), directed ? 3 : 3.5);
  }
}

// From any vertex of a cycle of 101 the dependencies add up to 49 · 50, so a sample gives the exact total.
TEST(Betweenness, SamplesAreSeededAndScaled) {
  auto const played = play(
      {.graph = cycle(101),
       .options = {.analyses = {"betweenness:samples=7", "betweenness:samples=7,as=again",
                                "betweenness:samples=7,seed=1,as=other", "betweenness:samples=500,as=all"}}});
  if (!played) return;
  double total = 0;
  for (int v = 0; v < 101; ++v) total += played->value("betweenness", std::to_string(v));
  EXPECT_NEAR(total, 101 * 49 * 25, 1e-6);
  EXPECT_EQ(final_count(*played, "betweenness", "samples"), 7);
  EXPECT_EQ(played->rows.at("betweenness"), played->rows.at("again"));
  EXPECT_NE(played->rows.at("betweenness"), played->rows.at("other"));
  EXPECT_EQ(played->value("all", "0"), 49 * 25);
}

// A ring of 1100 diamonds: 2^1100 shortest paths lead around it, which no double holds.
TEST(Betweenness, CountsMorePathsThanADoubleHolds) {
  constexpr int kSize = 3 * 1100;
  std::string graph;
  for (int v = 0; v < kSize; v += 3) {
    for (int const side : {v + 1, v + 2}) graph += edge(v, side) + edge(side, (v + 3) % kSize);
  }
  auto const played =
      play({.graph = graph, .options = {.directed = true, .analyses = {"betweenness:samples=3"}}});
  if (!played) return;
  double total = 0;
  for (int v = 0; v < kSize; ++v) total += played->value("betweenness", std::to_string(v));
  EXPECT_NEAR(total / kSize / kSize, 1100, 3) << "the mean number of vertices within a path";
}

TEST(Gathering, IsRefusedPastTheLimit) {
  auto const played =
      play({.graph = path(5), .options = {.analyses = {"betweenness:limit=8", "diameter:limit=9"}}});
  if (!played) return;
  EXPECT_EQ(played->summary.failed_analyses, 1U);
  EXPECT_THAT(played->all<TroubleEvent>().at(0).message,
              testing::HasSubstr("5 vertices and 4 edges, and at most 8"));
  EXPECT_EQ(final_count(*played, "diameter", "diameter"), 4);
}

TEST(Diameter, OfKnownShapes) {
  std::string crumbs = grid(3, 3, 9000) + "9004 9100";
  for (int first = 0; first < 2000; first += 4) crumbs.insert(0, cycle(4, first));
  std::string torus = grid(12, 12);
  for (int i = 0; i < 12; ++i) torus += edge(i, 132 + i) + edge(12 * i, 12 * i + 11);
  for (auto const& [graph, diameter] : std::vector<std::pair<std::string, int>>{
           {"250 251;" + path(500), 499}, {cycle(101), 50}, {grid(20, 14), 32}, {torus, 12}, {crumbs, 4}}) {
    auto const played =
        play_checked({.graph = graph, .options = {.directed = true, .analyses = {"diameter"}}});
    if (played) EXPECT_EQ(final_count(*played, "diameter", "diameter"), diameter);
  }
}

// A ring with scattered chords has no centre, so the first searches often miss its farthest pair.
TEST(Diameter, OfARingAsItGainsChords) {
  constexpr int kSize = 120;
  for (int const threads : {1, 2}) {
    std::string chords;
    for (int v = 0; v < kSize; ++v) chords += edge(v, static_cast<int>(mix(v + threads * kSize) % kSize));
    auto const played = play_checked(
        {cycle(kSize), chords, {.batch = 2, .sync = true, .analyses = {"diameter"}, .threads = threads}});
    if (played) EXPECT_EQ(played->report.right, 61U);
  }
}

}  // namespace
}  // namespace freshet::test
