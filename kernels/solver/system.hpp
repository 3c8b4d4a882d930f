// The linear system of PageRank and Katz centrality, and Jacobi's steps on it.
//
// Both solve e·z = b + αAᵀz, with the residual r = b − e·z + αAᵀz and the scores x = e·z. For Katz,
// e = 1 and b = 1. For PageRank, e is the out-degree or 1, so that one pass yields both e and the sums.
// Its scores are x / Σx, so b is free: it is kept where r has mean 0, which spreads the scores of
// vertices without out-edges, and converges in far fewer iterations.
#pragma once

#include "kernels/primitives/round.hpp"
#include "kernels/solver/solvers.hpp"

namespace freshet {

// Over all ranks.
struct Totals {
  double vertices = 0;
  double arcs = 0;
  double x = 0;          // Σx
  double r = 0;          // Σr
  double abs_r = 0;      // Σ|r|
  double squared_r = 0;  // Σr²
  double top_x = 0;      // the greatest

  Totals operator+(Totals const& other) const {
    return {vertices + other.vertices,
            arcs + other.arcs,
            x + other.x,
            r + other.r,
            abs_r + other.abs_r,
            squared_r + other.squared_r,
            std::max(top_x, other.top_x)};
  }
};

// Methods that take a Round are collective.
class System {
 public:
  explicit System(Problem const& given) : problem(given), alpha(given.alpha.value_or(0)) {}

  [[nodiscard]] bool is_pagerank() const { return problem.op == Operator::pagerank; }
  [[nodiscard]] double e(Owned v) const { return is_pagerank() ? std::max(degree[v], 1U) : 1; }
  // What the 1-norm of r is divided by, to give the residual that users see.
  [[nodiscard]] double scale(Totals const& totals) const {
    return is_pagerank() ? totals.x : totals.vertices;
  }
  [[nodiscard]] double residual(Totals const& totals) const {
    return totals.vertices == 0 ? 0 : totals.abs_r / scale(totals);
  }

  // Extends the vectors to the round's vertices, as if the new ones had no edges. Returns those that are
  // owned.
  OwnedRange grow(Cover cover);
  // The same, and fits the new ones' first guess to their degrees.
  void seed(Round& round);

  // One pass for r and the degrees, over both halves of each edge. On the live graph the halves may
  // disagree, and then r is only good for a next guess.
  void pull(Round& round);
  // The same by deciding each edge of the live graph once, so that r is true for a valid graph.
  void certify(Round& round);
  // Sums up, after moving PageRank's b to where r has mean 0.
  Totals measure(Round& round);
  // z ← z + r/e. Until the next pass, r is stale.
  void step(Round& round);

  // An α with αλ ≤ 3/4, from a bound on the spectral radius λ. It is a power of two, so it seldom changes.
  static double safe_alpha(Round& round);

  [[nodiscard]] Facts facts(std::int64_t iterations, double residual) const;
  Table table(Round& round) const;

  Problem const problem;
  double alpha;
  double b = 1;
  PerVertex<double> z;
  PerVertex<double> r;  // at a ghost: what its owner has yet to be sent
  PerVertex<std::uint32_t> degree;
};

}  // namespace freshet
