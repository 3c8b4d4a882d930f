#include "kernels/centrality/convergence.hpp"

#include <cmath>

#include <fmt/format.h>

namespace freshet {
namespace {

// On a changing graph the residual has a floor, since each pass sees another graph.
constexpr double kGainWhileChanging = 0.9;
constexpr int kPatienceWhileChanging = 2;
// On a steady one it can grow for long along directed paths, and still converge. So it is judged by
// stretches.
constexpr double kGain = 1 - 1e-9;
constexpr std::int64_t kPassesInStretch = 1000;
constexpr double kMostPassesLeft = 1e7;
constexpr int kPatienceNearRounding = 10;
constexpr double kNearRounding = 1e-12;  // of Σx

bool is_near_rounding(Totals const& totals) { return totals.abs_r < kNearRounding * totals.x; }

}  // namespace

Convergence::Next Convergence::judge(Round& round, Totals const& totals, bool steady) {
  double const residual = system_.residual(totals);
  double const tol = system_.problem.tol;
  ++solve_.passes;
  if (totals.sources == 0 || (totals.is_sound() && residual <= tol)) return Next::stop;

  // Residuals on a steady graph are compared only with others on that graph.
  if (steady && solve_.trend.steady_at != round.first()) solve_.trend = {round.first()};
  if (steady && solve_.passes == 1 && is_far_off(totals)) return start_afresh();
  if (diverges(round, totals, steady)) return fail(round, "diverges");
  if (!totals.is_sound()) return fail(round, fmt::format("makes scores overflow, past {},", Totals::kMostX));

  Trend& trend = solve_.trend;
  trend.without_gain =
      residual < trend.best * (steady ? kGain : kGainWhileChanging) ? 0 : trend.without_gain + 1;
  trend.best = std::min(trend.best, residual);
  if (!steady) return trend.without_gain < kPatienceWhileChanging ? Next::step : Next::stop;

  bool const only_rounding = system_.allowance(totals) > tol && totals.abs_r <= tol * system_.scale(totals);
  if (only_rounding || (is_near_rounding(totals) && trend.without_gain >= kPatienceNearRounding)) {
    return stop_short(round, totals, Reason::rounding);
  }
  trend.stretch = {std::max(trend.stretch.top_residual, residual),
                   std::min(trend.stretch.least_unsettled, totals.unsettled)};
  return ++trend.passes % kPassesInStretch == 0 ? judge_stretch(round, totals) : Next::step;
}

// Katz's first guess has the residual α·arcs. Scores that an earlier graph left can be far worse, and then
// take a pass for every factor of αλ.
bool Convergence::is_far_off(Totals const& totals) const {
  constexpr double kFar = 1e3;
  return !system_.is_pagerank() && !is_near_rounding(totals) &&
         totals.abs_r > kFar * (totals.vertices + system_.alpha * totals.arcs);
}

// Growth alone proves nothing in a directed graph, whose walks may be many and yet all end.
bool Convergence::diverges(Round& round, Totals const& totals, bool steady) {
  constexpr std::int64_t kLeastPassesToProve = 64;
  if (system_.is_pagerank() || (totals.is_sound() && is_near_rounding(totals))) return false;
  // A symmetric αA lengthens no vector unless αλ > 1.
  if (steady && !round.directed() &&
      totals.squared_r > 1.001 * std::exchange(solve_.trend.squared_before, totals.squared_r)) {
    return true;
  }
  double const residual = system_.residual(totals);
  if (totals.is_sound() && residual < solve_.alarm && solve_.passes % kPassesInStretch != 0) return false;
  solve_.alarm = std::max(solve_.alarm, residual * Solve().alarm);
  return system_.proves_divergence(round, kLeastPassesToProve + solve_.passes);
}

// A stretch gains if the residual falls, or if fewer vertices have any, as when walks come to their ends.
Convergence::Next Convergence::judge_stretch(Round& round, Totals const& totals) {
  Trend& trend = solve_.trend;
  double const residual = system_.residual(totals);
  if (trend.passes >= 10 * told_passes_) {
    told_passes_ = trend.passes;
    round.notice(
        fmt::format("alpha={} converges slowly at position {}: after {} iterations the residual is {:.3g}",
                    system_.alpha, number(round.first()), trend.passes, residual));
  }
  Stretch const now = std::exchange(trend.stretch, {});
  Stretch const before = std::exchange(trend.before, now);
  if (now.least_unsettled < before.least_unsettled) return Next::step;

  double const rate = now.top_residual / before.top_residual;
  if (rate >= kGain && !system_.is_pagerank()) return fail(round, "diverges, or very nearly does,");
  double const passes_left = kPassesInStretch * std::log(system_.problem.tol / residual) / std::log(rate);
  if (rate < kGain && passes_left <= kMostPassesLeft) return Next::step;
  return system_.problem.alpha || solve_.fresh ? stop_short(round, totals, Reason::slow) : start_afresh();
}

Convergence::Next Convergence::stop_short(Round& round, Totals const& totals, Reason reason) {
  solve_.reason = reason;
  if (std::exchange(told_reason_[static_cast<int>(reason)], true)) return Next::stop;
  round.notice(
      fmt::format("the result at position {} has not converged: its residual is {:.3g}, and {}",
                  number(round.first()), system_.residual(totals),
                  reason == Reason::rounding
                      ? "rounding is the limit; raise tol, or lower alpha"
                      : fmt::format("reaching tol would take over {:.0f} more iterations; lower alpha",
                                    kMostPassesLeft)));
  return Next::stop;
}

Convergence::Next Convergence::start_afresh() {
  solve_ = {.fresh = true, .passes = 1};
  return Next::start_afresh;
}

Convergence::Next Convergence::fail(Round& round, std::string_view what) {
  if (!solve_.fresh) return start_afresh();
  std::string const cure =
      system_.is_pagerank()
          ? ""
          : fmt::format("; alpha={} would work, and so would alpha=auto", system_.safe_alpha(round));
  throw Error(fmt::format("alpha={} {} on the graph at position {}{}", system_.alpha, what,
                          number(round.first()), cure));
}

Facts Convergence::facts(std::int64_t iterations, Totals const& totals) const {
  constexpr std::array kReasons{"changes", "rounding", "slow"};
  Facts facts = system_.facts(iterations, totals);
  if (system_.residual(totals) > system_.problem.tol) {
    facts.emplace_back("reason", std::string(kReasons[static_cast<int>(solve_.reason)]));
  }
  return facts;
}

}  // namespace freshet
