// BFS, reach and components, on inputs with known answers.
#include <gmock/gmock.h>

#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

std::string path_of(int vertices) {
  std::string text;
  for (int v = 1; v < vertices; ++v) text += std::to_string(v - 1) + ' ' + std::to_string(v) + ';';
  return text;
}

// After each position, once.
std::vector<std::int64_t> component_counts(Played const& played) {
  std::map<Position, std::int64_t> at;
  for (auto const& result : played.results("components"))
    at[result.first] = std::get<std::int64_t>(fact(result, "components"));
  std::vector<std::int64_t> counts;
  counts.reserve(at.size());
  for (auto const& [position, count] : at) counts.push_back(count);
  return counts;
}

TEST(Components, SplitAndJoinAgain) {
  auto const played = play_checked({"10 11;11 12;12 10;12 13;13 14",
                                    "- 10 11;- 12 13;14 11",
                                    {.batch = 1, .sync = true, .analyses = {"components"}}});
  if (played) EXPECT_THAT(component_counts(*played), testing::ElementsAre(1, 1, 2, 1));
}

TEST(Components, NamesAreNotIndices) {
  auto const played = play_checked(
      {.graph =
           "1 4294967297;4294967297 900000000;9007199254740992 9007199254740993;18446744073709551615 1;007 7",
       .options = {.analyses = {"components:mode=live"}}});
  if (!played) return;
  EXPECT_EQ(played->summary.vertices.sum, 8U);
  EXPECT_THAT(component_counts(*played), testing::ElementsAre(3));
}

// Most rows are skipped then. Each bridge is one among many edges of both its ends, and a sample misses it.
TEST(Components, FindTheBridgesBetweenAGiantSetAndSmallCliques) {
  std::string graph;
  for (int v = 0; v < 6000; ++v) graph += std::to_string(v % 600) + ' ' + std::to_string(mix(v) % 600) + ';';
  for (int clique = 0; clique < 6; ++clique) {
    auto const name = [&](int v) { return "c" + std::to_string(100 * clique + v); };
    for (int u = 0; u < 24; ++u) {
      for (int v = 0; v < u; ++v) graph += name(u) + ' ' + name(v) + ';';
    }
    std::string const hub = std::to_string(clique);
    if (clique < 4) graph += clique % 2 == 0 ? hub + ' ' + name(12) + ';' : name(12) + ' ' + hub + ';';
  }
  for (bool const directed : {false, true}) {
    auto const played = play_checked({.graph = graph,
                                      .options = {.directed = directed,
                                                  .analyses = {"components", "components:mode=live,as=live",
                                                               "components:mode=copy,as=copy"}}});
    if (played) EXPECT_THAT(component_counts(*played), testing::ElementsAre(3));
  }
}

TEST(Paths, ALongPathIsCutAndClosedToARing) {
  auto const played = play_checked({path_of(1500),
                                    "- 2 3;0 1499;- 700 701;2 3",
                                    {.batch = 1, .sync = true, .analyses = {"components", "bfs:source=0"}}});
  if (!played) return;
  EXPECT_THAT(component_counts(*played), testing::ElementsAre(1, 2, 1, 2, 1));
  EXPECT_EQ(played->value("bfs", "700"), 700);
  EXPECT_EQ(played->value("bfs", "701"), 799);
}

TEST(Components, FollowAPathWhoseMiddleFlapsAndThenRests) {
  std::string stream;
  std::vector<std::int64_t> expected{1};
  for (int flap = 0; flap < 14; ++flap) {
    stream += flap < 6 ? "- 700 701;700 701;" : "- 0 1;0 1;";
    expected.insert(expected.end(), {2, 1});
  }
  auto const played =
      play_checked({path_of(1500), stream, {.batch = 1, .sync = true, .analyses = {"components"}}});
  if (played) EXPECT_EQ(component_counts(*played), expected);
}

TEST(Bfs, IsEmptyUntilItsSourceExists) {
  auto const played = play_checked(
      {"a b",
       "b c;s a;- a b",
       {.directed = true, .batch = 1, .sync = true, .analyses = {"bfs:source=s", "bfs:source=z,as=none"}}});
  if (!played) return;
  EXPECT_EQ(played->rows.at("bfs").size(), 2U);
  EXPECT_THAT(played->rows.at("bfs").at("s"), testing::ElementsAre("0", "s"));
  EXPECT_TRUE(played->rows.at("none").empty());
}

TEST(Reach, AlertsWhenAPathOpensAndCloses) {
  auto const played =
      play_checked({"gate vault;guest lobby",
                    "vault guest;lobby gate;- gate vault",
                    {.directed = true, .batch = 1, .sync = true, .analyses = {"reach:to=vault"}}});
  if (!played) return;
  std::vector<std::string> told;
  for (AlertEvent const& alert : played->all<AlertEvent>()) {
    told.push_back(std::to_string(number(alert.position)) + ' ' + alert.vertex + ' ' +
                   alert.via.value_or("-"));
    EXPECT_EQ(alert.initial, alert.position == Position{0});
  }
  EXPECT_THAT(told, testing::UnorderedElementsAre("0 vault vault", "0 gate vault", "2 lobby gate",
                                                  "2 guest lobby", "3 gate -", "3 lobby -", "3 guest -"));
}

}  // namespace
}  // namespace freshet::test
