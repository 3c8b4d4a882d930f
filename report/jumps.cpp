#include "report/jumps.hpp"

#include <algorithm>

namespace freshet::report {
namespace {

constexpr std::size_t kFewestCompared = 8;
constexpr std::size_t kMostCompared = 64;
// A jump doubles the usual count and adds at least this, so that 1 to 2 is none.
constexpr std::uint64_t kLeastRise = 5;

// Not the median: a tracker's cheap rounds are often mixed with regular sweeps.
std::uint64_t ninth_decile(std::deque<std::uint64_t> const& counts) {
  std::vector<std::uint64_t> sorted(counts.begin(), counts.end());
  auto const decile = sorted.begin() + static_cast<std::ptrdiff_t>(sorted.size() * 9 / 10);
  std::nth_element(sorted.begin(), decile, sorted.end());
  return *decile;
}

double steepness(Jumps::Jump const& jump) {
  return static_cast<double>(jump.round.iterations) / static_cast<double>(jump.usual + kLeastRise);
}

}  // namespace

void Jumps::add(Round const& round) {
  if (recent_.size() >= kFewestCompared && round.iterations >= kLeastRise) {
    std::uint64_t const usual = ninth_decile(recent_);
    if (round.iterations >= usual + std::max(usual, kLeastRise)) keep({round, usual});
  }
  recent_.push_back(round.iterations);
  if (recent_.size() > kMostCompared) recent_.pop_front();
}

void Jumps::keep(Jump const& jump) {
  ++count_;
  kept_.push_back(jump);
  if (kept_.size() > kMostKept) kept_.erase(std::ranges::min_element(kept_, {}, steepness));
}

}  // namespace freshet::report
