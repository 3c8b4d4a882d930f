// PageRank and Katz, live and tracked. The known scores are from networkx and igraph.
#include <gmock/gmock.h>

#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

void expect_scores(Played const& played, std::string const& label, std::vector<double> const& scores) {
  for (std::size_t v = 0; v < scores.size(); ++v) {
    EXPECT_NEAR(played.value(label, std::to_string(v)), scores[v], 2e-6) << label << " of " << v;
  }
}

std::string clique_with_tail() {
  std::string text = "0 12";
  for (int u = 0; u < 12; ++u) {
    for (int v = 0; v < u; ++v) text += ';' + std::to_string(u) + ' ' + std::to_string(v);
  }
  return text;
}

TEST(PageRank, SpreadsTheScoreOfDanglingVertices) {
  auto const played =
      play_checked({.graph = "0 1;0 2;1 2;2 3;4 2;1 5",
                    .options = {.directed = true,
                                .analyses = {"pagerank:tol=1e-9", "pagerank:tol=1e-9,mode=live,as=live"}}});
  if (!played) return;
  for (char const* label : {"pagerank", "live"}) {
    expect_scores(*played, label, {0.08803, 0.125443, 0.253581, 0.303574, 0.08803, 0.141343});
  }
}

TEST(PageRank, TrackedScoresFollowEveryChange) {
  auto const played =
      play_checked({"0 1;1 2;2 3;3 0",
                    "0 2;4 0;- 3 0",
                    {.directed = true, .batch = 1, .sync = true, .analyses = {"pagerank:tol=1e-9"}}});
  if (played) expect_scores(*played, "pagerank", {0.157451, 0.152025, 0.281247, 0.324168, 0.085109});
}

TEST(Katz, FailsPastItsLimitAndNamesAnAlphaThatWorks) {
  for (std::string const mode : {"live", "track"}) {
    auto const played = play({.graph = clique_with_tail(),
                              .options = {.analyses = {"katz:alpha=0.1,as=bad,mode=" + mode,
                                                       "katz:alpha=0.05,tol=1e-9,mode=" + mode}}});
    if (!played) continue;
    EXPECT_EQ(played->summary.failed_analyses, 1U);
    EXPECT_THAT(played->all<TroubleEvent>().at(0).message, testing::HasSubstr("alpha=0.0625 would work"));
    EXPECT_NEAR(played->value("katz", "0"), 2.281167, 1e-6);
    EXPECT_NEAR(played->value("katz", "12"), 1.114058, 1e-6);
  }
}

TEST(Katz, FailsOnADirectedCycleAtItsLimit) {
  auto const played =
      play({.graph = "0 1;1 2;2 0", .options = {.directed = true, .analyses = {"katz:alpha=1"}}});
  if (played) EXPECT_EQ(played->summary.failed_analyses, 1U) << "it neither converges nor grows";
}

TEST(Katz, AutoAlphaFollowsAGrowingGraph) {
  auto const played =
      play_checked({"0 1", clique_with_tail(), {.batch = 1, .sync = true, .analyses = {"katz"}}});
  if (!played) return;
  auto const results = played->results("katz");
  EXPECT_EQ(std::get<double>(fact(results.front(), "alpha")), 0.5);
  EXPECT_LT(std::get<double>(fact(results.back(), "alpha")), 0.090846);
}

// A loose tolerance on a large, sparse graph keeps the corrections local.
TEST(Refinement, LocalRoundsKeepATrueBound) {
  for (bool const directed : {false, true}) {
    auto const played = play_checked({churn(1, 1500, 2500, 0),
                                      churn(2, 1600, 120, 0.4),
                                      {.directed = directed,
                                       .batch = 3,
                                       .sync = true,
                                       .analyses = {"pagerank:tol=5e-3", "katz:tol=1e-4"}}});
    if (played) EXPECT_GE(played->report.right, 80U) << "a round of each for every batch";
  }
}

}  // namespace
}  // namespace freshet::test
