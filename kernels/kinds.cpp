// The table of built-in analyses. A new one is a file beside this, and its line here.
#include <algorithm>

#include <freshet/kind.hpp>

namespace freshet {

MakeAnalysis make_degree, make_pagerank, make_katz;
MakeAnalysis make_components, make_bfs, make_reach, make_cycles, make_bursts, make_features;
MakeAnalysis make_subgraph, make_sssp, make_betweenness, make_kcore, make_diameter;
MakeAnalysis make_triangles, make_communities, make_scc, make_closeness;

namespace {

bool is_among(Kind const& kind, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, kind.name) > 0;
}

std::vector<Kind> list_kinds() {
  using enum Mode;
  std::vector<Kind> kinds{
      {.name = "degree",
       .modes = {live, track},
       .make = make_degree,
       .summary = "edges at each vertex; above=X for alerts",
       .tracking_key = "above"},
      {"pagerank", {track, live, copy}, make_pagerank, "PageRank; alpha=0.85, tol=1e-6"},
      {.name = "katz",
       .modes = {track, live, copy},
       .make = make_katz,
       .summary = "Katz centrality; alpha=auto, tol=1e-6",
       .fact_in_history = "alpha"},
      {"components", {track, live, copy}, make_components, "weak components"},
      {"bfs", {track, live, copy}, make_bfs, "hops from a vertex; source=NAME"},
      {"reach",
       {track},
       make_reach,
       "who has a path to a target, with alerts; to=NAME, SUBNET, @FILE or from="},
      {"cycles",
       {track},
       make_cycles,
       "alerts for the short cycles that edges close; length=4, ordered=, within="},
      {"bursts", {track}, make_bursts, "floods, scans and sudden fan-ins, as incidents with alerts"},
      {"features",
       {track},
       make_features,
       "a row for each insertion, of the graph at that position; length=4"},
      {"subgraph", {copy}, make_subgraph, "the edges of the copy, with their weights and times"},
      {"sssp",
       {copy, track},
       make_sssp,
       "shortest paths by weight; source=NAME",
       "Δ-stepping reads an edge more than once, and its weight can change in between"},
      {"betweenness",
       {copy},
       make_betweenness,
       "betweenness centrality; exact, or samples=K, seed=0; weighted=",
       "it adds up many searches, and each would see another graph"},
      {"closeness",
       {copy},
       make_closeness,
       "harmonic closeness; exact, or samples=K, seed=0; weighted=",
       "it adds up many searches, and each would see another graph"},
      {"scc",
       {copy},
       make_scc,
       "strongly connected components",
       "the searches along the edges and against them would see two graphs"},
      {"kcore",
       {copy},
       make_kcore,
       "core numbers",
       "an edge counted in a degree can be gone when its other end is peeled"},
      {"diameter",
       {copy},
       make_diameter,
       "one farthest connected pair, in hops",
       "it bounds one search by another, and each would see another graph"},
      {"triangles",
       {track, copy},
       make_triangles,
       "triangles and clustering coefficients",
       "an edge is read once for each triangle that it may close, and could be there for some and not "
       "others"},
      {"communities",
       {track, copy},
       make_communities,
       "communities by modularity; gather=131072",
       "every sweep would see another graph, and the modularity would belong to none"},
  };
  for (Kind& kind : kinds) {
    kind.finite = kind.name != "subgraph";  // where an edge may have no time
    kind.ignores_weights = !is_among(kind, {"sssp", "subgraph", "bursts", "features"});
    kind.takes_ignore = is_among(kind, {"reach", "degree", "cycles", "bursts"});
  }
  return kinds;
}

}  // namespace

std::vector<Kind> const& built_in_kinds() {
  static std::vector<Kind> const kinds = list_kinds();
  return kinds;
}

}  // namespace freshet
