#include "verify/burst_scores.hpp"

#include <algorithm>
#include <cmath>

#include "verify/reading.hpp"

namespace freshet::verify {

bool is_about(double stated, double truth) { return std::abs(stated - truth) <= 1e-9 * truth; }

BurstScores::BurstScores(Claim const& claim, History const& history)
    : history_(history),
      half_life_(number_fact(claim, "half_life")),
      least_(claim.kind == "bursts" ? number_fact(claim, "least") : 0) {
  if (!claim.facts.contains("learns_since")) give_up(kUnknownPast);
  if (history.has_reset_clock()) give_up("its scores are not checked across a reset of the clock");
  position_ = fact<std::int64_t>(claim, "learns_since");
  line_ = std::ranges::upper_bound(history.lines(), position_, {}, &Line::position) - history.lines().begin();
  for (std::vector<Past>& pasts : pasts_) pasts.resize(history.vertices_at(history.position()));
  read_clock();
}

void BurstScores::read_clock() {
  std::optional<double> const clock = history_.clock_at(position_);
  if (!clock) return;
  if (!clock_) origin_ = *clock;
  if (clock_ && *clock - *clock_ > 12 * half_life_) origin_ = *clock - (*clock_ - origin_ + 12 * half_life_);
  clock_ = clock;
}

BurstScores::Scored BurstScores::next() {
  ++position_;
  read_clock();
  if (line_ == history_.lines().size() || history_.lines()[line_].position != position_) return {};
  Line const& line = history_.lines()[line_++];
  if (!line.counts || !clock_) return {&line};
  double const now = (*clock_ - origin_) / half_life_;
  return {&line, {count(pasts_[0][line.source], now), count(pasts_[1][line.target], now)}};
}

BurstScores::End BurstScores::count(Past& past, double now) const {
  constexpr double kMemory = 4000;
  if (now > past.forgotten) past = {.time = now, .calm = now, .forgotten = now};
  if (double const periods = std::floor(now / 12) - std::floor(past.time / 12); periods > 0) {
    double const limit = least_ + 2 * past.usual_peak;
    double const peak = std::exchange(past.peak, 0);
    past.usual_peak =
        std::max(past.usual_peak, peak > limit ? 0.3 * limit : peak) * std::exp2(-12 * periods / kMemory);
  }
  double const age = now - std::exchange(past.time, now);
  past.level = past.level * std::exp2(-age) + 1;
  past.quick_level = past.quick_level * std::exp2(-8 * age) + 8;
  past.counted *= std::exp2(-age / kMemory);
  past.peak = std::max(past.peak, past.level);
  past.forgotten = std::min(std::max(past.forgotten, now + 6) + 2, now + kMemory);

  double const span = kMemory * (1 - std::exp2(-now / kMemory)) + 1;
  double const mean = past.counted / span;
  bool const is_calm = past.level <= std::clamp(span / 2, 2.0, 10.0) * mean + 10;
  if (is_calm || now - past.calm > 150) {
    past.counted = is_calm ? past.counted + 1 : past.level * span;
    past.calm = now;
  }
  double const limit = least_ + std::max(10 * mean, 2 * past.usual_peak);
  return {past.level, past.level / (mean + 0.01), past.level > limit && past.quick_level > limit};
}

}  // namespace freshet::verify
