#include "kernels/solver/convergence.hpp"

#include <fmt/core.h>

namespace freshet {
namespace {

// On a changing graph the residual has a floor, since each pass sees another graph.
constexpr double kGainWhileChanging = 0.9;
constexpr int kPatienceWhileChanging = 2;
// On a steady one it can grow for a while along directed paths, and still converge.
constexpr double kGain = 1 - 1e-9;
constexpr int kPatience = 1000;
constexpr int kPatienceNearRounding = 10;
constexpr double kNearRounding = 1e-12;  // of Σx
constexpr double kHopeless = 1e14;       // past this, rounding swamps the 1 in x = αAᵀx + 1

}  // namespace

bool Convergence::settled(Round& round, Totals const& totals, bool steady) {
  double const residual = system_.residual(totals);
  if (residual <= system_.problem.tol) return true;
  if (!(residual < kHopeless)) diverged(round);

  // Residuals on a steady graph are compared only with others on that graph.
  if (steady && steady_at_ != round.first()) {
    restart();
    steady_at_ = round.first();
  }
  without_gain_ = residual < best_ * (steady ? kGain : kGainWhileChanging) ? 0 : without_gain_ + 1;
  best_ = std::min(best_, residual);
  if (!steady) return without_gain_ >= kPatienceWhileChanging;

  if (totals.abs_r < kNearRounding * totals.x) return without_gain_ >= kPatienceNearRounding;
  if (system_.is_pagerank()) return without_gain_ >= kPatience;
  // A symmetric αA lengthens no vector unless αλ > 1.
  bool const grew =
      !round.directed() && totals.squared_r > 1.001 * std::exchange(squared_before_, totals.squared_r);
  if (grew || without_gain_ >= kPatience) diverged(round);
  return false;
}

void Convergence::diverged(Round& round) const {
  throw Error(fmt::format(
      "alpha={} diverges on the graph at position {}; alpha={} would work, and so would alpha=auto",
      system_.alpha, number(round.first()), System::safe_alpha(round)));
}

}  // namespace freshet
