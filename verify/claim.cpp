#include <algorithm>
#include <array>
#include <cmath>

#include <freshet/verify.hpp>

#include "verify/checkers/checkers.hpp"

namespace freshet::verify {
namespace {

constexpr std::size_t kMostInDoubt = 12;
// In steps along an edge, for all the graphs tried for one claim: some seconds.
constexpr double kMostWork = 1e9;
// What a checker that does not search from every vertex spends on an edge, in the same steps.
constexpr double kStepsPerEdge = 100;

struct Checker {
  std::string_view kind;
  std::string_view columns;
  RowsAre rows_are = RowsAre::all_vertices;
  Objection (*against_all)(Answer const&) = nullptr;
  Objection (*against_one)(Answer const&, Graph const&) = nullptr;
  bool takes_top = false;  // can judge the rows that top= leaves
  bool all_pairs = false;
};

constexpr std::array<Checker, 13> kCheckers{{
    {.kind = "degree", .columns = "vertex,degree", .against_one = check_degree, .takes_top = true},
    {.kind = "pagerank", .columns = "vertex,score", .against_one = check_pagerank, .takes_top = true},
    {.kind = "katz", .columns = "vertex,score", .against_one = check_katz},
    {.kind = "components", .columns = "vertex,component", .against_all = check_components},
    {.kind = "bfs",
     .columns = "vertex,distance,parent",
     .rows_are = RowsAre::some_vertices,
     .against_all = check_bfs},
    {.kind = "sssp",
     .columns = "vertex,distance,parent",
     .rows_are = RowsAre::some_vertices,
     .against_all = check_sssp},
    {.kind = "reach", .columns = "vertex", .rows_are = RowsAre::some_vertices, .against_all = check_reach},
    {.kind = "triangles",
     .columns = "vertex,triangles,clustering",
     .against_one = check_triangles,
     .takes_top = true},
    {.kind = "communities", .columns = "vertex,community", .against_one = check_communities},
    {.kind = "subgraph",
     .columns = "source,target",
     .rows_are = RowsAre::edges,
     .against_all = check_subgraph},
    {.kind = "betweenness",
     .columns = "vertex,score",
     .against_one = check_betweenness,
     .takes_top = true,
     .all_pairs = true},
    {.kind = "kcore", .columns = "vertex,core", .against_one = check_kcore, .takes_top = true},
    {.kind = "diameter",
     .columns = "source,target,distance",
     .rows_are = RowsAre::one_pair,
     .against_one = check_diameter,
     .all_pairs = true},
}};

void require_affordable(Checker const& checker, Graph const& least, std::size_t in_doubt) {
  double const steps_per_edge = std::max<double>(checker.all_pairs ? least.size() : 0, kStepsPerEdge);
  double const work = static_cast<double>(least.size() + least.edges.size()) * steps_per_edge;
  if (checker.all_pairs && work > kMostWork) give_up("the graph is too large for a search from every vertex");
  if (in_doubt > kMostInDoubt || (in_doubt > 0 && std::ldexp(work, static_cast<int>(in_doubt)) > kMostWork)) {
    give_up("too many edges are in doubt to try every graph; run with witness=true");
  }
}

Objection try_graph(Checker const& checker, Answer const& answer, Graph const& graph) {
  if (answer.needs_edges()) {
    std::vector<bool> const ends = ends_in(graph);
    auto const isolated = static_cast<Vertex>(std::find(ends.begin(), ends.end(), false) - ends.begin());
    if (isolated < graph.size()) return fmt::format("{} has a row, but no edge", answer.name(isolated));
  }
  return checker.against_one(answer, graph);
}

// Tries each subset of the edges in doubt. If none fits, tells why the smallest and the largest do not.
Objection try_every_graph(Checker const& checker, Answer const& answer) {
  Graph graph = answer.allowed().least();
  std::vector<Edge> in_doubt;
  for (Doubt const& doubt : answer.allowed().doubts) {
    if (!doubt.lasting) in_doubt.push_back(doubt.edge());
  }
  require_affordable(checker, graph, in_doubt.size());

  Objection without = try_graph(checker, answer, graph);
  if (!without || in_doubt.empty()) return without;
  std::size_t const lasting = graph.edges.size();
  unsigned const graphs = 1U << in_doubt.size();
  std::string with;
  for (unsigned subset = 1; subset < graphs; ++subset) {
    graph.edges.resize(lasting);
    for (std::size_t i = 0; i < in_doubt.size(); ++i) {
      if (subset >> i & 1) graph.edges.push_back(in_doubt[i]);
    }
    Objection objection = try_graph(checker, answer, graph);
    if (!objection) return {};
    with = std::move(*objection);
  }
  if (in_doubt.size() == 1) {
    return fmt::format("without the edge {}, {}; with it, {}", graph.spell(in_doubt.front()), *without, with);
  }
  return fmt::format(
      "none of the {} allowed graphs fits: without the {} edges in doubt, {}; with them all, {}", graphs,
      in_doubt.size(), *without, with);
}

Objection judge(Claim const& claim, History const& history) {
  if (claim.first > claim.last) refuse("first is {}, which is after last, {}", claim.first, claim.last);
  if (claim.last > history.position()) {
    refuse("last is {}, but the stream ends at {}", claim.last, history.position());
  }
  if (claim.first != claim.last && (claim.final || claim.mode == "track")) {
    refuse("a {} result must be exact for one position", claim.final ? "final" : "tracked");
  }
  auto const* checker = std::ranges::find(kCheckers, claim.kind, &Checker::kind);
  if (checker == kCheckers.end()) give_up(fmt::format("there is no checker for '{}'", claim.kind));
  require_columns(claim.rows,
                  claim.kind == "degree" && history.directed() ? "vertex,in,out" : checker->columns);

  Answer const answer(claim, checker->rows_are, history);
  if (answer.cut() && !checker->takes_top) give_up("top= left out rows that the check needs");
  if (auto const* samples = find_fact<std::int64_t>(claim, "samples"); samples && *samples > 0) {
    give_up("sampled scores are estimates");
  }
  return checker->against_all ? checker->against_all(answer) : try_every_graph(*checker, answer);
}

}  // namespace

Verdict check(Claim const& claim, History const& history) {
  try {
    Objection objection = judge(claim, history);
    return objection ? Verdict{Verdict::Kind::wrong, std::move(*objection)} : Verdict{};
  } catch (Settled const& settled) {
    return settled.verdict;
  }
}

}  // namespace freshet::verify
