// For each analysis, a known answer and answers that are nearly right.
#include "tests/verify/shorthand.hpp"

namespace freshet::verify {
namespace {

constexpr char const* kBarbell = "0 1;1 2;2 0;3 4;4 5;5 3;2 3";

Facts solved(double alpha, double residual, bool converged = true) {
  return {{"alpha", alpha}, {"tol", 1e-5}, {"residual", residual}, {"converged", converged}};
}

// A tracked residual is only a bound, which suits scores that are known to six digits.
std::string judge_tracked(History const& history, std::string const& kind, std::string const& csv,
                          Facts const& facts) {
  return spell(
      check({kind, "track", history.position(), history.position(), false, facts, rows(csv)}, history));
}

TEST(Degree, CountsBothDirections) {
  EXPECT_EQ(judge(directed("a b;a c"), "degree", "vertex,in,out;a,0,2;b,1,0;c,1,0"), "right");
  EXPECT_THAT(judge(directed("a b"), "degree", "vertex,in,out;a,1,0;b,0,1"),
              IsWrong("in-degree of a should be 0, not 1"));
  EXPECT_THAT(judge(directed("a b"), "degree", "vertex,in,out;a,0,1;b,1,1"), IsWrong("out-degree of b"));
}

TEST(PageRank, SpreadsDanglingScores) {
  History const graph = directed("0 1;0 2;1 2;2 3;4 2;1 5");
  std::string const common = "vertex,score;0,0.0880295;1,0.125443;2,0.253581;4,0.0880295;";
  EXPECT_EQ(judge_tracked(graph, "pagerank", common + "3,0.303574;5,0.141343", solved(0.85, 1e-5)), "right");
  EXPECT_THAT(judge_tracked(graph, "pagerank", common + "3,0.303584;5,0.141333", solved(0.85, 1e-5)),
              IsWrong("residual"));
  EXPECT_THAT(judge_tracked(graph, "pagerank", common + "3,0.303575;5,0.141343", solved(0.85, 1e-5)),
              IsWrong("sum to"));
  EXPECT_EQ(judge(undirected(""), "pagerank", "vertex,score", solved(0.85, 0)), "right");
}

TEST(PageRank, WantsTheTrueResidualUnlessTracked) {
  History const graph = directed("a b");
  std::string const even = "vertex,score;a,0.5;b,0.5";
  EXPECT_EQ(judge(graph, "pagerank", even, solved(0.5, 0.25, false)), "right");
  EXPECT_THAT(judge(graph, "pagerank", even, solved(0.5, 0.26, false)), IsWrong("is 0.25, not 0.26"));
  EXPECT_THAT(judge(graph, "pagerank", even, solved(0.5, 0.25)), IsWrong("above tol"));
  EXPECT_THAT(judge_tracked(graph, "pagerank", even, solved(0.5, 0.25, false)), IsWrong("must converge"));
}

TEST(PageRank, JudgesTopRowsByTheSolution) {
  History const graph = directed("0 1;0 2;1 2;2 3;4 2;1 5");
  Facts facts = solved(0.85, 1e-6);
  facts["top"] = 2;
  EXPECT_EQ(judge(graph, "pagerank", "vertex,score;3,0.303574;2,0.253581", facts), "right");
  EXPECT_THAT(judge(graph, "pagerank", "vertex,score;3,0.3036;2,0.253581", facts), IsWrong("off by"));
  EXPECT_THAT(judge(graph, "pagerank", "vertex,score;3,0.303574;5,0.141343", facts),
              IsWrong("2 is left out"));
}

TEST(Katz, FollowsEdgesForwards) {
  History const graph = directed("a b;b c");
  EXPECT_EQ(judge(graph, "katz", "vertex,score;a,1;b,1.5;c,1.75", solved(0.5, 0)), "right");
  EXPECT_THAT(judge(graph, "katz", "vertex,score;c,1;b,1.5;a,1.75", solved(0.5, 0)), IsWrong("residual"));
  EXPECT_EQ(judge(graph, "katz", "vertex,score;a,1;b,1.5;c,1", solved(0.5, 0.25, false)), "right");
}

TEST(Katz, RefusesTheSolutionPastTheLimit) {
  EXPECT_THAT(judge(undirected("a b"), "katz", "vertex,score;a,-1;b,-1", solved(2, 0)),
              IsWrong("not positive"));
}

TEST(Components, AreJoinedAndSeparate) {
  History const graph = directed("a b;c b;d e");
  auto const with = [&](std::string const& labels, int count) {
    return judge(graph, "components", "vertex,component;" + labels, {{"components", count}});
  };
  EXPECT_EQ(with("a,c;b,c;c,c;d,d;e,d", 2), "right");
  EXPECT_THAT(with("a,c;b,c;c,c;d,d;e,d", 3), IsWrong("should be 2, not 3"));
  EXPECT_THAT(with("a,a;b,a;c,c;d,d;e,d", 3), IsWrong("c->b was there throughout"));
  EXPECT_THAT(with("a,a;b,a;c,a;d,a;e,a", 1), IsWrong("no path within it"));
  EXPECT_THAT(with("a,d;b,d;c,d;d,a;e,a", 2), IsWrong("not in it"));
}

TEST(Components, MayNotBeJoinedThroughAnother) {
  History const history = undirected("a b;b c", "- a b;- b c");
  EXPECT_EQ(judge(history, "components", "vertex,component;a,a;b,b;c,b", {{"components", 2}}), "right");
  EXPECT_THAT(judge(history, "components", "vertex,component;a,a;b,b;c,a", {{"components", 2}}),
              IsWrong("no path"));
}

std::string judge_tree(History const& history, std::string const& kind, std::string const& csv,
                       std::string const& witness = "") {
  return judge(history, kind, "vertex,distance,parent;" + csv, {{"source", "s"}}, witness);
}

TEST(Bfs, IsAShortestTreeOfAllThatIsReached) {
  History const graph = directed("s a 9;a b;s b;b c;d s");
  EXPECT_EQ(judge_tree(graph, "bfs", "s,0,s;a,1,s;b,1,s;c,2,b"), "right");
  EXPECT_THAT(judge_tree(graph, "bfs", "s,0,s;a,1,s;b,2,a;c,3,b"),
              IsWrong("b is at distance 2, but the way through s"));
  EXPECT_THAT(judge_tree(graph, "bfs", "s,0,s;a,1,s;b,1,s;c,1,b"), IsWrong("through its parent b is 2"));
  EXPECT_THAT(judge_tree(graph, "bfs", "s,0,s;a,1,s;b,1,s"), IsWrong("c is not reached"));
  EXPECT_THAT(judge_tree(graph, "bfs", "s,0,s;a,1,s;b,1,s;c,2,a"),
              IsWrong("c has no edge from its parent a"));
  EXPECT_THAT(judge_tree(graph, "bfs", "s,0,s;a,1,s;b,1,s;c,2,b;d,1,s"), IsWrong("d has no edge"));
  EXPECT_THAT(judge_tree(graph, "bfs", "s,0,s;a,1,s;b,1,s;c,2,d"), IsWrong("has no row"));
}

TEST(Bfs, IsEmptyOnlyUntilTheSourceExists) {
  EXPECT_EQ(judge_tree(undirected("a b", "s a"), "bfs", ""), "right");
  EXPECT_THAT(judge_tree(undirected("s"), "bfs", ""), IsWrong("the source s"));
}

TEST(Sssp, MayUseAnyWeightThatAnEdgeHad) {
  History const history = undirected("s a 5;s b 1;b a 2", "s a 1;s a 2");
  EXPECT_EQ(judge_tree(history, "sssp", "s,0,s;b,1,s;a,3,b"), "right");
  EXPECT_EQ(judge_tree(history, "sssp", "s,0,s;b,1,s;a,1,s"), "right");
  EXPECT_THAT(judge_tree(history, "sssp", "s,0,s;b,1,s;a,1.5,s"), IsWrong("no earlier weight of s-a fits"));
  EXPECT_THAT(judge_tree(history, "sssp", "s,0,s;b,1,s;a,5,s"), IsWrong("through b is 3"));
  std::string const witness = "source,target,weight;s,b,1;a,b,2;s,a,";
  EXPECT_EQ(judge_tree(history, "sssp", "s,0,s;b,1,s;a,3,b", witness + "5"), "right");
  EXPECT_THAT(judge_tree(history, "sssp", "s,0,s;b,1,s;a,3,b", witness + "2"), IsWrong("through s is 2"));
  EXPECT_THAT(judge_tree(history, "sssp", "s,0,s;b,1,s;a,3,b", witness + "4"), IsWrong("did not have"));
}

TEST(Sssp, RefusesACircleOfFreeEdges) {
  EXPECT_THAT(judge_tree(undirected("s a 1;a b 0"), "sssp", "s,0,s;a,1,b;b,1,a"), IsWrong("circle"));
}

TEST(Reach, ListsThoseWithAPathToATarget) {
  History const graph = directed("a b;b t;t c;d e;e d");
  Facts const to{{"to", std::vector<std::string>{"t", "unborn"}}};
  EXPECT_EQ(judge(graph, "reach", "vertex;t;b;a", to), "right");
  EXPECT_THAT(judge(graph, "reach", "vertex;t;b", to), IsWrong("a is not listed"));
  EXPECT_THAT(judge(graph, "reach", "vertex;t;b;a;c", to), IsWrong("c is listed"));
  EXPECT_THAT(judge(graph, "reach", "vertex", to), IsWrong("the target t"));
}

TEST(Triangles, IgnoreLoopsAndDirection) {
  History const graph = directed("0 1;1 0;1 2;2 0;2 3;2 2;3 3");
  auto const with = [&](std::string const& row, int total) {
    return judge(graph, "triangles", "vertex,triangles,clustering;0,1,1;1,1,1;3,0,0;" + row,
                 {{"triangles", total}});
  };
  EXPECT_EQ(with("2,1,0.3333333333333333", 1), "right");
  EXPECT_THAT(with("2,1,0.333333", 1), IsWrong("clustering of 2"));
  EXPECT_THAT(with("2,2,0.3333333333333333", 1), IsWrong("triangle count of 2"));
  EXPECT_THAT(with("2,1,0.3333333333333333", 3), IsWrong("number of triangles"));
}

TEST(Communities, HaveTheStatedModularity) {
  std::string const halves = "vertex,community;0,x;1,x;2,x;3,y;4,y;5,y";
  EXPECT_EQ(judge(undirected(kBarbell), "communities", halves, {{"modularity", 5.0 / 14}}), "right");
  EXPECT_THAT(judge(undirected(kBarbell), "communities", halves, {{"modularity", 0.3571}}),
              IsWrong("0.357142857"));
  EXPECT_EQ(judge(undirected("a;b"), "communities", "vertex,community;a,a;b,b", {{"modularity", 0}}),
            "right");
}

TEST(Communities, AreConnected) {
  std::string const one = "vertex,community;a,a;b,a;c,a";
  EXPECT_THAT(judge(undirected("a b;c"), "communities", one, {{"modularity", 0}}),
              IsWrong("no path within it"));
  EXPECT_THAT(judge_tracked(undirected("a b;c"), "communities", one, {{"modularity", 0}}),
              IsWrong("no path within it"));
}

TEST(Subgraph, MayMatchNoSingleMoment) {
  History const history = undirected("a b;b c", "- b c;c d");
  EXPECT_EQ(judge(history, "subgraph", "source,target;b,a;b,c;c,d"), "right");
  EXPECT_THAT(judge(history, "subgraph", "source,target;b,c"), IsWrong("lacks the edge a-b"));
  EXPECT_THAT(judge(history, "subgraph", "source,target;a,b;a,c"),
              IsWrong("a-c, which was absent throughout"));
  EXPECT_THAT(judge(history, "subgraph", "source,target;a,b;b,a"), IsWrong("twice"));
  EXPECT_THAT(judge(directed("a b"), "subgraph", "source,target;b,a"), IsWrong("lacks the edge a->b"));
}

TEST(Betweenness, SharesPairsAmongTheirShortestPaths) {
  std::string const kite = "a b;a c;b d;c d;d e";
  EXPECT_EQ(judge(undirected(kite), "betweenness", "vertex,score;a,0.5;b,1;c,1;d,3.5;e,0"), "right");
  EXPECT_EQ(judge(directed(kite), "betweenness", "vertex,score;a,0;b,1;c,1;d,3;e,0"), "right");
  EXPECT_THAT(judge(undirected(kite), "betweenness", "vertex,score;a,1;b,2;c,2;d,7;e,0"),
              IsWrong("should be 0.5"));
  EXPECT_THAT(judge(undirected("a b"), "betweenness", "vertex,score;a,1;b,2", {{"samples", 1}}),
              IsUnchecked("sampled"));
}

TEST(Kcore, IsNotTheDegree) {
  History const graph = directed("a b;b a;b c;c a;c d;d e;f");
  EXPECT_EQ(judge(graph, "kcore", "vertex,core;a,2;b,2;c,2;d,1;e,1;f,0"), "right");
  EXPECT_THAT(judge(graph, "kcore", "vertex,core;a,2;b,2;c,2;d,2;e,1;f,0"), IsWrong("core of d should be 1"));
}

TEST(Diameter, NamesAFarthestConnectedPair) {
  History const graph = directed(std::string(kBarbell) + ";x y");
  EXPECT_EQ(judge(graph, "diameter", "source,target,distance;5,0,3", {{"diameter", 3}}), "right");
  EXPECT_THAT(judge(graph, "diameter", "source,target,distance;0,3,2", {{"diameter", 2}}),
              IsWrong("should be 3"));
  EXPECT_THAT(judge(graph, "diameter", "source,target,distance;0,x,3", {{"diameter", 3}}),
              IsWrong("not 3 hops apart"));
  EXPECT_THAT(judge(graph, "diameter", "source,target,distance", {{"diameter", 3}}),
              IsWrong("one farthest pair"));
  EXPECT_EQ(judge(undirected("a"), "diameter", "source,target,distance", {{"diameter", 0}}), "right");
}

TEST(Diameter, SaysWhenTheGraphIsTooLarge) {
  History path(false);
  for (int v = 0; v < 30000; ++v) path.load({Op::insert, std::to_string(v), std::to_string(v + 1)});
  EXPECT_THAT(judge(path, "diameter", "source,target,distance;0,30000,30000", {{"diameter", 30000}}),
              IsUnchecked("too large"));
}

}  // namespace
}  // namespace freshet::verify
