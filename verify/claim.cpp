#include <algorithm>
#include <array>
#include <cmath>

#include <freshet/verify.hpp>

#include "verify/checkers/checkers.hpp"

namespace freshet::verify {
namespace {

constexpr double kMostInDoubt = 12;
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

constexpr std::array<Checker, 16> kCheckers{{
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
    {.kind = "cycles",
     .columns = "vertex,cycles",
     .rows_are = RowsAre::some_vertices,
     .against_all = check_cycles,
     .takes_top = true},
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
    {.kind = "closeness",
     .columns = "vertex,score",
     .against_one = check_closeness,
     .takes_top = true,
     .all_pairs = true},
    {.kind = "scc", .columns = "vertex,component", .against_all = check_scc},
    {.kind = "kcore", .columns = "vertex,core", .against_one = check_kcore, .takes_top = true},
    {.kind = "diameter",
     .columns = "source,target,distance",
     .rows_are = RowsAre::one_pair,
     .against_one = check_diameter,
     .all_pairs = true},
}};

void require_affordable(Checker const& checker, Graph const& least, double in_doubt) {
  double const steps_per_edge = std::max<double>(checker.all_pairs ? least.size() : 0, kStepsPerEdge);
  double const work = static_cast<double>(least.size() + least.edges.size()) * steps_per_edge;
  if (checker.all_pairs && work > kMostWork) give_up("the graph is too large for a search from every vertex");
  if (in_doubt > kMostInDoubt || (in_doubt > 0 && work * std::exp2(in_doubt) > kMostWork)) {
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

// Tries each choice about the edges in doubt, and about their weights if those count. If none fits, tells why
// the smallest graph and the largest do not.
Objection try_every_graph(Checker const& checker, Answer const& answer) {
  Graph graph = answer.allowed().steady;
  std::vector<Doubt> in_doubt;
  double graphs = 1;
  auto const choices = [](Doubt const& doubt) { return doubt.weights.size() + (doubt.lasting ? 0 : 1); };
  for (Doubt doubt : answer.allowed().doubts) {
    if (!is_set(answer.claim(), "weighted")) doubt.weights.resize(1);
    graphs *= static_cast<double>(choices(doubt));
    choices(doubt) == 1 ? graph.edges.push_back(doubt.edge()) : in_doubt.push_back(std::move(doubt));
  }
  require_affordable(checker, graph, std::log2(graphs));

  std::size_t const steady = graph.edges.size();
  Objection without;
  std::string with;
  for (std::size_t tried = 0; tried < static_cast<std::size_t>(graphs); ++tried) {
    graph.edges.resize(steady);
    for (std::size_t rest = tried; Doubt const& doubt : in_doubt) {
      std::size_t const choice = std::exchange(rest, rest / choices(doubt)) % choices(doubt);
      if (doubt.lasting || choice > 0)
        graph.edges.push_back({doubt.source, doubt.target, doubt.weights[choice - (doubt.lasting ? 0 : 1)]});
    }
    Objection objection = try_graph(checker, answer, graph);
    if (!objection) return {};
    if (tried == 0) without = objection;
    with = std::move(*objection);
  }
  if (in_doubt.empty() || in_doubt.front().lasting) return without;
  if (in_doubt.size() == 1) {
    return fmt::format("without the edge {}, {}; with it, {}", graph.spell(in_doubt.front().edge()),
                       without.value(), with);
  }
  return fmt::format(
      "none of the {} allowed graphs fits: without the {} edges in doubt, {}; with them all, {}", graphs,
      in_doubt.size(), without.value(), with);
}

Objection judge(Claim const& claim, History const& history) {
  if (claim.first > claim.last) refuse("first is {}, which is after last, {}", claim.first, claim.last);
  if (claim.last > history.position()) {
    refuse("last is {}, but the stream ends at {}", claim.last, history.position());
  }
  if (claim.first != claim.last && (claim.final || claim.mode == "track")) {
    refuse("a {} result must be exact for one position", claim.final ? "final" : "tracked");
  }
  if (claim.kind == "bursts") {  // the replay of its alerts compares each row
    if (!claim.facts.contains("learns_since")) give_up(kUnknownPast);
    return require_columns(claim.rows, "vertex,side,score,since,until,changes,peer,bursting"), Objection();
  }
  auto const* checker = std::ranges::find(kCheckers, claim.kind, &Checker::kind);
  if (checker == kCheckers.end()) give_up(fmt::format("there is no checker for '{}'", claim.kind));
  std::string columns(claim.kind == "degree" && history.directed() ? "vertex,in,out" : checker->columns);
  for (auto const& [kind, title] :
       {std::pair("communities", "id"), {"subgraph", "weight"}, {"subgraph", "time"}}) {
    if (claim.kind == kind && std::ranges::count(claim.rows.header, title) > 0) (columns += ',') += title;
  }
  require_columns(claim.rows, columns);

  if (claim.kind == "pagerank" && claim.facts.contains("from") && claim.rows.cells.empty())
    return check_no_source(Answer(claim, RowsAre::some_vertices, history));
  Answer const answer(claim, checker->rows_are, history);
  if (answer.cut() && !checker->takes_top) give_up("top= left out rows that the check needs");
  if (auto const* samples = find_fact<std::int64_t>(claim, "samples"); samples && *samples > 0) {
    give_up("sampled scores are estimates");
  }
  return checker->against_all ? checker->against_all(answer) : try_every_graph(*checker, answer);
}

}  // namespace

Verdict check(Claim const& claim, History const& history) {
  if (auto const* const ignored = ignored_by(claim); ignored != nullptr && !history.is_narrowed())
    return check(claim, history.without(*ignored));
  try {
    Objection objection = judge(claim, history);
    return objection ? Verdict{Verdict::Kind::wrong, std::move(*objection)} : Verdict{};
  } catch (Settled const& settled) {
    return settled.verdict;
  }
}

}  // namespace freshet::verify
