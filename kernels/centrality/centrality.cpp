// PageRank and Katz centrality: one solver with two operators. See system.hpp.
#include "kernels/centrality/solvers.hpp"
#include "kernels/graph/named_vertices.hpp"
#include "kernels/graph/weights.hpp"

namespace freshet {
namespace {

std::unique_ptr<Analysis> make_solver(Setup& setup, Problem problem) {
  problem.tol = setup.keys.number("tol").value_or(1e-6);
  if (problem.tol < 1e-14) setup.keys.refuse("tol must be at least 1e-14, which is the limit of rounding");
  problem.weighted = read_weighted(setup, problem.op == Operator::pagerank);
  if (setup.mode == Mode::copy) return make_copy_jacobi(problem);
  return setup.mode == Mode::live ? make_live_jacobi(problem) : make_refinement(problem);
}

}  // namespace

std::unique_ptr<Analysis> make_pagerank(Setup& setup) {
  double const alpha = setup.keys.number("alpha").value_or(0.85);
  if (alpha < 0 || alpha >= 1) setup.keys.refuse("alpha must be at least 0 and below 1");
  Problem problem{Operator::pagerank, alpha};
  if (auto const from = setup.keys.text("from")) problem.from = NamedVertices::read(setup, *from, "source");
  return make_solver(setup, problem);
}

std::unique_ptr<Analysis> make_katz(Setup& setup) {
  std::string const given = setup.keys.text("alpha").value_or("auto");
  if (given == "auto") return make_solver(setup, {Operator::katz, std::nullopt});
  double const alpha = setup.keys.as_number("alpha", given);
  if (alpha < 0) setup.keys.refuse("alpha must be auto, or at least 0");
  return make_solver(setup, {Operator::katz, alpha});
}

}  // namespace freshet
