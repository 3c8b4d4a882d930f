// Communities, tracked and on a copy. play_checked() works out every round's modularity again, and checks
// that its communities are connected. `gather=` keeps small graphs spread over the ranks.
#include <set>

#include <gmock/gmock.h>

#include "tests/kernels/clusters/graphs.hpp"

namespace freshet::test {
namespace {

std::vector<double> modularities(Played const& played, std::string const& label = "communities") {
  return history<double>(played, label, "modularity");
}

std::size_t count_communities(Played const& played, std::string const& label = "communities") {
  std::set<std::string> labels;
  for (auto const& [vertex, cells] : played.rows.at(label)) {
    EXPECT_EQ(played.rows.at(label).at(cells.at(0)), cells) << "a label is a member";
    labels.insert(cells.at(0));
  }
  return labels.size();
}

TEST(Communities, NothingToDivideBy) {
  auto const played = play_checked(
      {"0 1;1 2;2 0;3 4;4 5;5 3;2 3",
       "- 0 1;- 1 2;- 2 0;- 3 4;- 4 5;- 5 3;- 2 3",
       {.batch = 1, .sync = true, .analyses = {"communities", "communities:mode=copy,as=copy"}}});
  if (!played) return;
  for (char const* label : {"communities", "copy"}) {
    EXPECT_NEAR(modularities(*played, label).front(), 0.357143, 1e-6);
    EXPECT_EQ(modularities(*played, label).back(), 0);
    EXPECT_EQ(count_communities(*played, label), 6U);
  }
}

TEST(Communities, StartFromAnEmptyGraph) {
  auto const played = play_checked({.stream = "a b", .options = {.sync = true, .analyses = {"communities"}}});
  if (!played) return;
  EXPECT_THAT(modularities(*played), testing::Each(0));
  EXPECT_EQ(count_communities(*played), 1U);
}

TEST(Communities, EndOnTiedGains) {
  auto const played =
      play_checked({.graph = "0 1;1 2;2 3;3 4;4 5;5 0",
                    .options = {.analyses = {"communities", "communities:gather=0,as=spread"}}});
  if (!played) return;
  for (char const* label : {"communities", "spread"})
    EXPECT_NEAR(modularities(*played, label).back(), 0.166667, 1e-6);
}

TEST(Communities, FindPlantedGroupsHoweverMuchIsGathered) {
  auto const played = play_checked(
      {.graph = insertions(planted(1, 12, 50, 5000)),
       .options = {.analyses = {"communities:mode=copy,as=all", "communities:mode=copy,as=some,gather=100",
                                "communities:mode=copy,as=none,gather=0"},
                   .threads = 2}});
  if (!played) return;
  for (char const* label : {"all", "some", "none"}) {
    EXPECT_EQ(count_communities(*played, label), 12U) << label;
    EXPECT_GT(modularities(*played, label).back(), 0.69) << label;
  }
}

// Sparse random graphs are where Louvain's communities come apart.
TEST(Communities, AreConnected) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    auto const played =
        play_checked({.graph = churn(seed, 1500, 2500, 0),
                      .options = {.directed = seed == 1, .analyses = {"communities:mode=copy,gather=300"}}});
    if (played) EXPECT_GT(modularities(*played).back(), 0.5);
  }
}

// Paths and trees come apart at every deletion, and the cliques put off a fresh start.
TEST(Communities, StayConnectedBetweenFreshStarts) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::string stream = churn(seed, 400, 500, 0);
    std::string const graph = clique(1000, 90) + stream;
    std::ranges::replace(stream, '+', '-');
    auto const played = play_checked(
        {graph,
         stream.substr(0, stream.find('\n', 1200) + 1) + churn(seed + 9, 420, 100, 0.3),
         {.directed = seed == 1, .batch = 2 + 5 * seed, .sync = true, .analyses = {"communities"}}});
    if (played) EXPECT_EQ(std::ranges::count(history<bool>(*played, "communities", "fresh"), true), 1);
  }
}

TEST(Communities, AVertexFollowsItsEdges) {
  std::string cliques;
  for (int first = 0; first < 200; first += 20) cliques += clique(first, 20);
  auto const played = play_checked({cliques + "x 0;x 1;y 0;y 1",
                                    "- x 0;x 20;x 21;- y 0;- y 1;z 40",
                                    {.batch = 1, .sync = true, .analyses = {"communities"}}});
  if (!played) return;
  EXPECT_EQ(std::ranges::count(history<bool>(*played, "communities", "fresh"), true), 1);
  auto const& rows = played->rows.at("communities");
  EXPECT_EQ(rows.at("x"), rows.at("20"));
  EXPECT_EQ(rows.at("z"), rows.at("40"));
  EXPECT_EQ(count_communities(*played), 11U) << "y is alone";
}

// New vertices that are neighbours, and each better off in a clique than with the other.
TEST(Communities, NeighboursMoveAtOnce) {
  std::string cliques;
  std::string pairs;
  for (int v = 0; v < 600; v += 30) {
    cliques += clique(v, 30);
    pairs += fmt::format("p{0} q{0};p{0} {0};p{0} {1};q{0} {0};q{0} {1};", v, v + 1);
  }
  auto const played = play_checked({cliques, pairs, {.sync = true, .analyses = {"communities"}}});
  if (!played) return;
  EXPECT_FALSE(history<bool>(*played, "communities", "fresh").at(1));
  EXPECT_EQ(count_communities(*played), 20U);
}

TEST(Communities, KeepExactTotalsUnderChurn) {
  for (bool const directed : {false, true}) {
    auto const played =
        play_checked({churn(9, 200, 1200, 0),
                      churn(9, 220, 300, 0.45),
                      {.directed = directed, .batch = 12, .sync = true, .analyses = {"communities"}}});
    if (played) EXPECT_GE(std::ranges::count(history<bool>(*played, "communities", "fresh"), false), 20);
  }
}

TEST(Communities, KeepUpWhileTheWholeGraphTurnsOver) {
  auto const before = planted(2, 6, 30, 1000);
  auto const after = planted(3, 9, 20, 1000);
  std::string stream;
  for (std::size_t i = 0; i < before.size(); ++i) stream += fmt::format("- {};+ {};", before[i], after[i]);
  auto const tracked =
      play_checked({insertions(before), stream, {.batch = 40, .sync = true, .analyses = {"communities"}}});
  auto const fresh = play_checked(
      {insertions(before), stream, {.analyses = {"communities:mode=copy,every=1h,witness=true"}}});
  if (tracked) EXPECT_GT(modularities(*tracked).back(), 0.97 * modularities(*fresh).back());
}

TEST(Communities, StayExactWhileIngestRunsAhead) {
  Dawdler dawdler;
  for (bool const directed : {false, true}) {
    auto const played = play_checked({churn(5, 500, 4000, 0),
                                      churn(6, 520, 600, 0.4),
                                      {.directed = directed,
                                       .batch = 4,
                                       .rate = 3000,
                                       .analyses = {"communities:gather=1000"},
                                       .threads = directed ? 4 : 1},
                                      &dawdler});
    if (played) EXPECT_EQ(played->results("communities").back().mode, Mode::track);
  }
}

TEST(Communities, SurviveFallingOffTheLog) {
  auto const played = play_checked({churn(7, 100, 800, 0),
                                    churn(8, 100, 120, 0.4),
                                    {.batch = 6, .sync = true, .analyses = {"communities"}, .log_limit = 2}});
  if (played) EXPECT_FALSE(played->all<TroubleEvent>().empty());
}

}  // namespace
}  // namespace freshet::test
