// When Jacobi's iteration goes on, starts afresh, stops, or fails.
#pragma once

#include <limits>

#include "kernels/centrality/system.hpp"

namespace freshet {

// One for all rounds of a solver. Methods that take a Round are collective.
class Convergence {
 public:
  enum class Next { step, start_afresh, stop };

  explicit Convergence(System const& system) : system_(system) {}

  // Before each solve, which goes on from whatever scores there are.
  void begin() { solve_ = {}; }
  // Forgets the residuals so far, after α has changed.
  void restart() { solve_.trend = {}; }

  // Takes the totals of a pass; `steady` if that pass was over exactly the graph of the round's `first`.
  // Scores that are unsound or will not converge are blamed on the past, once in a solve. If they are so
  // from a fresh start too, this throws Error.
  Next judge(Round& round, Totals const& totals, bool steady);

  // The result's facts, after a stop.
  [[nodiscard]] Facts facts(std::int64_t iterations, Totals const& totals) const;

 private:
  static constexpr double kNone = std::numeric_limits<double>::infinity();

  // Why a solve stopped above the tolerance.
  enum class Reason { changes, rounding, slow };

  // Of some passes in a row.
  struct Stretch {
    double top_residual = 0;
    double least_unsettled = kNone;
  };
  // Of the passes over one steady graph, or over a changing one.
  struct Trend {
    std::optional<Position> steady_at;
    std::int64_t passes = 0;
    double best = kNone;
    int without_gain = 0;
    double squared_before = kNone;
    Stretch stretch;
    Stretch before{kNone, kNone};
  };
  struct Solve {
    bool fresh = false;
    std::int64_t passes = 0;
    double alarm = 1e14;  // the residual at which to look for a proof of divergence
    Reason reason = Reason::changes;
    Trend trend;
  };

  [[nodiscard]] bool is_far_off(Totals const& totals) const;
  bool diverges(Round& round, Totals const& totals, bool steady);
  Next judge_stretch(Round& round, Totals const& totals);
  Next stop_short(Round& round, Totals const& totals, Reason reason);
  Next start_afresh();
  Next fail(Round& round, std::string_view what);

  System const& system_;
  Solve solve_;
  // So that a run of any length gives a few notices at most.
  std::int64_t told_passes_ = 0;
  std::array<bool, 3> told_reason_{};
};

}  // namespace freshet
