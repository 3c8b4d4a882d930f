// Triangles, tracked and on a copy. play_checked() compares every round with a serial count.
#include <gmock/gmock.h>

#include "tests/kernels/clusters/graphs.hpp"

namespace freshet::test {
namespace {

std::vector<std::string> const kBothCounts{"triangles", "triangles:mode=copy,as=copy,witness=true"};

TEST(Triangles, LoopsCountForNothing) {
  auto const played =
      play_checked({.graph = "0 1;1 2;2 0;2 3;2 2;3 3", .options = {.analyses = kBothCounts}});
  if (!played) return;
  for (char const* label : {"triangles", "copy"}) {
    EXPECT_EQ(history<std::int64_t>(*played, label, "triangles").back(), 1);
    std::vector<double> clustering;
    for (char const* v : {"0", "1", "2", "3"}) clustering.push_back(played->value(label, v, 1));
    EXPECT_THAT(clustering, testing::ElementsAre(1, 1, 1.0 / 3, 0));
  }
}

TEST(Triangles, AnEmptyGraphHasNone) {
  auto const played = play_checked({.stream = "- a b", .options = {.analyses = kBothCounts}});
  if (played) EXPECT_THAT(history<std::int64_t>(*played, "triangles", "triangles"), testing::Each(0));
}

TEST(Triangles, SeveralEdgesOfOneChangeInARound) {
  auto const played = play_checked({.stream = "a b;b c;c a;"        // all three come
                                              "- a b;a d;d c;"      // one goes, and two of another come
                                              "a b;- b c;b d;"      // a-b-c never closes
                                              "- a b;- b d;- a d",  // all three go, and one of a-c-d
                                    .options = {.batch = 3, .sync = true, .analyses = {"triangles"}}});
  if (!played) return;
  auto counts = history<std::int64_t>(*played, "triangles", "triangles");
  counts.resize(5);
  EXPECT_THAT(counts, testing::ElementsAre(0, 1, 1, 2, 0));
}

// So few vertices that edges come twice, turn round, and share triangles within a batch.
TEST(Triangles, FollowChurnBatchByBatch) {
  for (bool const directed : {false, true}) {
    auto const played = play_checked(
        {.stream = churn(3, 16, 600, 0.35),
         .options = {.directed = directed, .batch = 15, .sync = true, .analyses = {"triangles"}}});
    if (played) EXPECT_GE(played->report.right, 40U);
  }
}

// The hub's row is so much the longer that it is looked up, not marked.
TEST(Triangles, FollowChangesAtAHub) {
  std::string star;
  for (int v = 0; v < 400; ++v) star += fmt::format("hub {0};{0} {1};", v, (v + 1) % 400);
  for (bool const directed : {false, true}) {
    auto const played =
        play_checked({star,
                      "- hub 5;7 hub;- hub 7;- 7 hub;hub 5;- 5 6;hub 400;400 9;- hub 9;- hub 20",
                      {.directed = directed, .batch = 2, .sync = true, .analyses = {"triangles"}}});
    if (played) EXPECT_EQ(history<std::int64_t>(*played, "triangles", "triangles").back(), 393);
  }
}

// Dense enough for several slices and deliveries. The second batch is so large that it is counted afresh.
TEST(Triangles, CountADenseGraphInSlices) {
  auto const played = play_checked({clique(0, 90) + churn(4, 900, 900, 0),
                                    clique(0, 10, '-') + clique(80, 60),
                                    {.batch = 1500, .sync = true, .analyses = kBothCounts, .threads = 2}});
  if (played) EXPECT_GE(played->report.right, 6U);
}

TEST(Triangles, StayExactWhileIngestRunsAhead) {
  Dawdler dawdler;
  for (bool const directed : {false, true}) {
    auto const played = play_checked({churn(5, 400, 2000, 0),
                                      churn(6, 420, 2000, 0.4),
                                      {.directed = directed,
                                       .batch = 8,
                                       .rate = 20'000,
                                       .analyses = kBothCounts,
                                       .threads = directed ? 1 : 4},
                                      &dawdler});
    if (played) EXPECT_EQ(played->results("triangles").back().mode, Mode::track);
  }
}

TEST(Triangles, SurviveFallingOffTheLog) {
  auto const played = play_checked({churn(7, 30, 150, 0),
                                    churn(8, 30, 300, 0.4),
                                    {.batch = 8, .sync = true, .analyses = {"triangles"}, .log_limit = 2}});
  if (played) EXPECT_FALSE(played->all<TroubleEvent>().empty());
}

TEST(Trackers, WorkersShareALargeRound) {
  for (bool const directed : {false, true}) {
    auto const played = play_checked({churn(1, 20'000, 90'000, 0),
                                      churn(2, 20'000, 5000, 0.3),
                                      {.directed = directed,
                                       .batch = 5000,
                                       .sync = true,
                                       .analyses = {"triangles", "communities", "components", "bfs:source=1"},
                                       .threads = 3}});
    if (played) EXPECT_FALSE(std::get<bool>(fact(played->results("communities").at(1), "fresh")));
  }
}

}  // namespace
}  // namespace freshet::test
