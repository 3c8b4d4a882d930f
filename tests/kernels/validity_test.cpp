// Every round of the live kernels and the trackers is checked, while real threads change the graph.
#include <gtest/gtest.h>

#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

std::vector<std::string> live_kernels(std::string const& keys) {
  return {"degree:" + keys, "pagerank:mode=live," + keys, "katz:mode=live," + keys,
          "components:mode=live," + keys, "bfs:source=0,mode=live," + keys};
}

std::vector<std::string> const kTrackers{"pagerank", "katz", "components", "bfs:source=0", "reach:to=1"};

class Validity : public testing::TestWithParam<std::tuple<bool, int>> {
 protected:
  static RunOptions options(std::vector<std::string> analyses) {
    return {.directed = std::get<0>(GetParam()),
            .analyses = std::move(analyses),
            .threads = std::get<1>(GetParam())};
  }

  Dawdler dawdler_;
};

INSTANTIATE_TEST_SUITE_P(DirectionAndWorkers, Validity,
                         testing::Combine(testing::Bool(), testing::Values(1, 4)));

TEST_P(Validity, LiveRoundsAmidChurn) {
  RunOptions run = options(live_kernels("witness=true,every=20ms"));
  run.rate = 20'000;
  auto const played = play_checked({churn(1, 1500, 3000, 0), churn(2, 1800, 6000, 0.45), run, &dawdler_});
  if (played) EXPECT_GT(played->report.amid_changes, 0U);
}

// With no witness: each result must be right for one of the 16 graphs that the four edges allow.
TEST_P(Validity, AFewEdgesFlap) {
  std::string flaps;
  for (int i = 0; i < 8000; ++i) flaps += "+ 0 1;- 2 3;+ 1 3;- 4 0;- 0 1;+ 2 3;- 1 3;+ 4 0;";
  RunOptions run = options(live_kernels("every=5ms"));
  run.rate = 300'000;
  run.batch = 3;
  auto const played = play_checked({"1 2;2 3;3 4;4 0;5 1;2 5;6 6;0 7;7 8;8 2", flaps, run, &dawdler_});
  if (played) EXPECT_GT(played->report.amid_changes, 0U);
}

TEST_P(Validity, TrackersAreExactWhileIngestRunsAhead) {
  RunOptions run = options(kTrackers);
  run.rate = 10'000;
  auto const played = play_checked({churn(3, 700, 600, 0), churn(4, 900, 3000, 0.45), run, &dawdler_});
  if (!played) return;
  for (ResultEvent const& result : played->all<ResultEvent>()) EXPECT_EQ(result.mode, Mode::track);
}

TEST_P(Validity, TrackersAreExactAfterEverySmallBatch) {
  RunOptions run = options({"components", "bfs:source=0", "reach:to=1"});
  run.sync = true;
  run.batch = 4 * static_cast<std::uint64_t>(run.threads) - 1;
  auto const played = play_checked({churn(5, 30, 40, 0), churn(6 + run.threads, 40, 400, 0.5), run});
  if (played) EXPECT_GE(played->results("components").size(), 400 / run.batch);
}

TEST_P(Validity, TrackersFallBackToCopiesPastTheLogLimit) {
  RunOptions run = options(kTrackers);
  run.log_limit = 4;
  run.batch = 100;
  run.sync = true;  // so that each copy is of one position, and can be checked
  auto const played = play_checked({churn(7, 60, 100, 0), churn(8, 80, 602, 0.4), run});
  if (!played) return;
  EXPECT_GE(played->all<TroubleEvent>().size(), kTrackers.size());
  auto const results = played->results("components");
  EXPECT_EQ(results.at(1).mode, Mode::copy);
  EXPECT_EQ(results.back().mode, Mode::track) << "the last two changes fit";
}

TEST_P(Validity, ATinyLogUnderAFastStreamStillEnds) {
  RunOptions run = options({"components", "bfs:source=0", "reach:to=1"});
  run.log_limit = 20;
  run.rate = 100'000;
  auto const played = play_checked({churn(9, 300, 400, 0), churn(10, 400, 10'000, 0.48), run, &dawdler_});
  if (played) EXPECT_FALSE(played->all<TroubleEvent>().empty());
}

TEST_P(Validity, AnEmptyGraphAndOneWithFewerVerticesThanRanks) {
  for (std::string const stream : {"# nothing", "- 0 1", "0 0", "0 1"}) {
    for (auto const& analyses : {live_kernels("top=5"), kTrackers}) {
      auto const played = play({"", stream, options(analyses)});
      if (played) EXPECT_EQ(played->rows.size(), analyses.size()) << stream;
    }
  }
}

}  // namespace
}  // namespace freshet::test
