// Which graphs and vertices a claim may be about.
#include "tests/verify/shorthand.hpp"

namespace freshet::verify {
namespace {

std::string judge_degrees(History const& history, std::string const& csv, Facts const& facts = {},
                          std::string const& witness = "") {
  return judge(history, "degree", "vertex,degree;" + csv, facts, witness);
}

TEST(Claim, MayHaveAnySubsetOfTheChanges) {
  History const history = undirected("a b;c", "- a b;b c");
  for (char const* degrees : {"a,1;b,1;c,0", "a,0;b,0;c,0", "a,0;b,1;c,1", "a,1;b,2;c,1"}) {
    EXPECT_EQ(judge_degrees(history, degrees), "right");
  }
  EXPECT_THAT(judge_degrees(history, "a,1;b,0;c,1"), IsWrong("none of the 4 allowed graphs fits"));
}

TEST(Claim, MayNotHaveHalfAnEdge) {
  EXPECT_EQ(judge_degrees(undirected("a;b", "a b"), "a,0;b,1"),
            "wrong: without the edge a-b, the degree of b should be 0, not 1; "
            "with it, the degree of a should be 1, not 0");
}

TEST(Claim, HasEveryOldVertexAndAnyNewOnes) {
  History const history = undirected("a b", "b c");
  EXPECT_EQ(judge_degrees(history, "a,1;b,1"), "right");
  EXPECT_EQ(judge_degrees(history, "a,1;b,1;c,0"), "right");
  EXPECT_THAT(judge_degrees(history, "a,1;b,2"), IsWrong("degree of b"));
  EXPECT_THAT(judge_degrees(history, "b,1;c,1"), IsWrong("a has no row"));
  EXPECT_THAT(judge_degrees(history, "a,1;b,1;a,1"), IsWrong("a has two rows"));
  EXPECT_THAT(spell(check({"degree", "live", 0, 0, false, {}, rows("vertex,degree;a,1;b,1;c,0")}, history)),
              IsWrong("no vertex c at position 0"));
}

TEST(Claim, NeedsAWitnessAmidManyChanges) {
  History history = undirected("hub");
  for (int v = 0; v < 20; ++v) history.load(edit(std::to_string(v)));
  std::string degrees = "hub,1;0,1";
  for (int v = 0; v < 20; ++v) history.append(edit("hub " + std::to_string(v)));
  for (int v = 1; v < 20; ++v) degrees += ";" + std::to_string(v) + ",0";
  EXPECT_THAT(judge_degrees(history, degrees), IsUnchecked("witness=true"));
  EXPECT_EQ(judge_degrees(history, degrees, {}, "source,target;0,hub"), "right");
  EXPECT_THAT(judge_degrees(history, degrees, {}, "source,target;1,hub"), IsWrong("degree of 0"));
  EXPECT_THAT(judge_degrees(history, degrees, {}, "source,target;0,1"),
              IsWrong("the witness has the edge 0-1"));
}

TEST(Claim, HasPositionsThatMakeSense) {
  History const history = undirected("", "a a");
  auto const at = [&](std::string const& mode, std::uint64_t first, std::uint64_t last, bool final) {
    return spell(check({"degree", mode, first, last, final, {}, rows("vertex,degree;a,0")}, history));
  };
  EXPECT_EQ(at("live", 0, 1, false), "right");
  EXPECT_THAT(at("live", 1, 0, false), IsWrong("after last"));
  EXPECT_THAT(at("live", 1, 2, false), IsWrong("the stream ends at 1"));
  EXPECT_THAT(at("live", 0, 1, true), IsWrong("exact"));
  EXPECT_THAT(at("track", 0, 1, false), IsWrong("exact"));
}

TEST(Claim, IsWellFormed) {
  History const graph = undirected("a");
  EXPECT_THAT(judge(graph, "kcore", "vertex,degree;a,0"), IsWrong("should be 'vertex,core'"));
  EXPECT_THAT(judge_degrees(graph, "a"), IsWrong("does not fit"));
  EXPECT_THAT(judge_degrees(graph, "a,nan"), IsWrong("not a finite number"));
  EXPECT_THAT(judge(graph, "components", "vertex,component;a,a"), IsWrong("does not state its components"));
  EXPECT_THAT(judge(graph, "colouring", "vertex,colour"), IsUnchecked("no checker"));
}

TEST(Top, KeepsTheHighestRows) {
  History const star = undirected("a b;a c");
  EXPECT_EQ(judge_degrees(star, "a,2;c,1", {{"top", 2}}), "right");
  EXPECT_THAT(judge_degrees(star, "b,1;c,1", {{"top", 2}}), IsWrong("a is left out"));
  EXPECT_THAT(judge_degrees(star, "a,2", {{"top", 2}}), IsWrong("b has no row"));
  EXPECT_THAT(judge_degrees(star, "a,2;b,1;c,1", {{"top", 2}}), IsWrong("in spite of top=2"));
  EXPECT_THAT(judge(star, "katz", "vertex,score;a,1", {{"top", 1}}), IsUnchecked("top="));
}

TEST(Copy, IsInducedByTheListedVertices) {
  History const graph = undirected("a b;b c;c a");
  Facts facts{
      {"vertices", std::vector<std::string>{"a", "b", "unborn"}}, {"copy_vertices", 2}, {"copy_edges", 1}};
  EXPECT_EQ(judge_degrees(graph, "a,1;b,1", facts), "right");
  EXPECT_THAT(judge_degrees(graph, "a,2;b,2", facts), IsWrong("should be 1"));
  EXPECT_THAT(judge_degrees(graph, "a,2;b,2;c,2", facts), IsWrong("c is not among"));
  facts["copy_edges"] = 2;
  EXPECT_THAT(judge_degrees(graph, "a,1;b,1", facts), IsWrong("copy_edges is 2"));
}

TEST(Copy, AroundAVertexIgnoresDirection) {
  Facts const around{{"around", "b"}, {"hops", 1}};
  std::string const graph = "a b;b c;c a;c d";
  std::string const ball = "source,target;a,b;b,c;c,a";
  EXPECT_EQ(judge(directed(graph), "subgraph", ball, around), "right");
  EXPECT_THAT(judge(directed(graph), "subgraph", "source,target;b,c", around), IsWrong("lacks"));
  EXPECT_THAT(judge(directed(graph), "subgraph", ball + ";c,d", around), IsWrong("d is not among"));
  EXPECT_EQ(judge(directed(graph, "d b"), "subgraph", ball + ";c,d", around), "right");
  EXPECT_THAT(judge(directed(graph, "d b"), "subgraph", ball + ";d,b", around),
              IsWrong("lacks the edge c->d"));
}

TEST(Copy, OfACommunityIsInducedByItsRows) {
  History const graph = undirected("a b;b c;c d");
  Facts facts{{"community", "a"}, {"diameter", 1}};
  EXPECT_EQ(judge_degrees(graph, "a,1;b,2;c,1", facts), "right");
  EXPECT_THAT(judge_degrees(graph, "a,1;b,1;c,0", facts), IsWrong("degree of b"));
  EXPECT_THAT(judge_degrees(graph, "c,1;d,1", facts), IsWrong("a has no row"));
  EXPECT_THAT(judge(graph, "diameter", "source,target,distance;a,b,1", facts), IsUnchecked("witness=true"));
  EXPECT_EQ(judge(graph, "diameter", "source,target,distance;a,b,1", facts, "source,target;a,b"), "right");
}

}  // namespace
}  // namespace freshet::verify
