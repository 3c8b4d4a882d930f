#include "tests/verify/shorthand.hpp"

namespace freshet::verify {
namespace {

// Steady edges, then `?` for an edge in doubt and `~` for one whose weight is.
std::string edges_within(History const& history, std::uint64_t first, std::uint64_t last) {
  Allowed const allowed = history.allowed(first, last);
  std::string text;
  for (Edge const& edge : allowed.steady.edges) text += allowed.steady.spell(edge) + " ";
  for (Doubt const& doubt : allowed.doubts)
    text += allowed.steady.spell(doubt.edge()) + (doubt.lasting ? "~ " : "? ");
  return text;
}

TEST(History, AppliesChangesInOrder) {
  History const history = undirected("", "1 2;- 5 6;2 3;- 1 3;3 4;- 3 4;- 3 4;- 1 2;2 1");
  EXPECT_EQ(edges_within(history, 9, 9), "2-3 2-1 ");
  EXPECT_EQ(history.counters(),
            (Counters{.inserted = 4, .deleted = 2, .absent = 3, .vertices = 4, .edges = 2}));
  EXPECT_EQ(history.vertices_at(2), 2);
  EXPECT_EQ(history.vertices_at(3), 3);
}

TEST(History, CountsTheStreamOnly) {
  History const history = undirected("a b;b a;c c;d", "b a;e e;- e e");
  EXPECT_EQ(history.counters(),
            (Counters{.repeated = 1, .absent = 1, .loops = 1, .vertices = 5, .edges = 1}));
  EXPECT_EQ(directed("a b", "b a").counters().edges, 2);
}

TEST(History, TellsSteadyEdgesFromThoseInDoubt) {
  History const history = undirected("a b;b c;c d", "- a b;a b;b c 5;c d;d e");
  EXPECT_EQ(edges_within(history, 0, 5), "c-d a-b? b-c~ d-e? ");
  EXPECT_EQ(edges_within(history, 1, 1), "b-c c-d ");
  EXPECT_EQ(edges_within(history, 3, 4), "c-d a-b b-c ");
  EXPECT_TRUE(history.had_edge(1, 0, 0, 1));
  EXPECT_FALSE(history.had_edge(1, 0, 1, 1));
}

TEST(History, ExpiresEdgesByTheGreatestTimes) {
  History const history =
      play(History(false, 10), "s t", "a b 1 5;b c 1 0;a b 1 1;- x y 1 10;old er 1 0;c d 1 15");
  EXPECT_EQ(edges_within(history, 3, 3), "s-t a-b b-c ");
  EXPECT_EQ(edges_within(history, 4, 5), "s-t a-b ");
  EXPECT_EQ(edges_within(history, 6, 6), "s-t c-d ");
  EXPECT_EQ(history.counters(),
            (Counters{.inserted = 4, .expired = 3, .repeated = 1, .absent = 1, .vertices = 8, .edges = 2}));
}

TEST(History, ForgetsTheTimeOfADeletedEdge) {
  History const history = play(History(false, 10), "", "a b 1 9;- a b;a b 1 1;c d 1 2;- c d;c d;e f 1 12");
  EXPECT_EQ(edges_within(history, 7, 7), "c-d e-f ");
}

}  // namespace
}  // namespace freshet::verify
