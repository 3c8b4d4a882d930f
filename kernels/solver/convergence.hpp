// When Jacobi's iteration stops: converged, stalled, or diverging.
#pragma once

#include <limits>

#include "kernels/solver/system.hpp"

namespace freshet {

class Convergence {
 public:
  explicit Convergence(System const& system) : system_(system) {}

  // Collective. Takes the totals of a pass; `steady` if that pass was over exactly the graph of the
  // round's `first`. Throws Error if Katz's α is too large.
  bool settled(Round& round, Totals const& totals, bool steady);

  // Forgets the residuals so far, after α has changed.
  void restart() { best_ = squared_before_ = kNone; }

 private:
  static constexpr double kNone = std::numeric_limits<double>::infinity();
  [[noreturn]] void diverged(Round& round) const;

  System const& system_;
  double best_ = kNone;
  double squared_before_ = kNone;
  std::optional<Position> steady_at_;
  int without_gain_ = 0;
};

}  // namespace freshet
