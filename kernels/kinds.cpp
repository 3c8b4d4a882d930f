// The table of built-in analyses. A new one is a file beside this, and its line here.
#include "kernels/catalog.hpp"

namespace freshet {

MakeAnalysis make_degree, make_pagerank, make_katz;

std::vector<Kind> const& built_in_kinds() {
  using enum Mode;
  static std::vector<Kind> const kinds{
      {"degree", {live}, make_degree, "edges at each vertex"},
      {"pagerank", {track, live}, make_pagerank, "PageRank; alpha=0.85, tol=1e-6"},
      {"katz", {track, live}, make_katz, "Katz centrality; alpha=auto, tol=1e-6"},
  };
  return kinds;
}

}  // namespace freshet
