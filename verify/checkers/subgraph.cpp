// A copy is its own witness.
#include "verify/checkers/checkers.hpp"
#include "verify/scope.hpp"

namespace freshet::verify {

Objection check_subgraph(Answer const& answer) {
  Rows const& rows = answer.claim().rows;
  require_allowed(answer.edges_in(rows), has_weights(rows), answer.allowed(), "the subgraph");
  if (!answer.claim().facts.contains("copy_edges")) return {};
  return compare_fact(answer, "copy_edges", "copy_edges", answer.rows());
}

}  // namespace freshet::verify
