// The table of built-in analyses. A new one is a file beside this, and its line here.
#include "kernels/catalog.hpp"

namespace freshet {

MakeAnalysis make_degree, make_pagerank, make_katz;
MakeAnalysis make_components, make_bfs, make_reach;

std::vector<Kind> const& built_in_kinds() {
  using enum Mode;
  static std::vector<Kind> const kinds{
      {"degree", {live}, make_degree, "edges at each vertex"},
      {"pagerank", {track, live}, make_pagerank, "PageRank; alpha=0.85, tol=1e-6"},
      {"katz", {track, live}, make_katz, "Katz centrality; alpha=auto, tol=1e-6"},
      {"components", {track, live}, make_components, "weak components"},
      {"bfs", {track, live}, make_bfs, "hops from a vertex; source=NAME"},
      {"reach", {track}, make_reach, "who has a path to a target, with alerts; to=NAME or to=@FILE"},
  };
  return kinds;
}

}  // namespace freshet
