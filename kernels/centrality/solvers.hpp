// The three ways to solve for PageRank and Katz centrality.
#pragma once

#include <optional>

#include <freshet/kind.hpp>

namespace freshet {

enum class Operator { pagerank, katz };

struct Problem {
  Operator op;
  std::optional<double> alpha;  // none: Katz picks its own, and follows the graph
  double tol = 0;
  bool weighted = false;
  std::vector<std::string> from{};  // where PageRank jumps to; if empty, anywhere
};

std::unique_ptr<Analysis> make_live_jacobi(Problem const& problem);
std::unique_ptr<Analysis> make_copy_jacobi(Problem const& problem);
std::unique_ptr<Analysis> make_refinement(Problem const& problem);

}  // namespace freshet
