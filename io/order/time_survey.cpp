#include "io/order/time_survey.hpp"

#include <algorithm>

namespace freshet {
namespace {

constexpr std::size_t kKeptAtEachEnd = 4096;
constexpr double kYear = 365.25 * 86400;

}  // namespace

TimeSteps TimeSteps::of(std::span<double const> times) {
  if (times.empty()) return {};
  TimeSteps steps{.count = times.size(), .first = times.front(), .last = times.back()};
  for (std::size_t i = 1; i < times.size(); ++i) {
    steps.rises += times[i] > times[i - 1] ? 1 : 0;
    steps.falls += times[i] < times[i - 1] ? 1 : 0;
  }
  return steps;
}

void TimeSteps::append(TimeSteps const& next) {
  if (next.count == 0) return;
  if (count == 0) first = last = next.first;
  rises += next.rises + (next.first > last ? 1 : 0);
  falls += next.falls + (next.first < last ? 1 : 0);
  count += next.count;
  last = next.last;
}

void ExtremeTimes::add(std::span<double const> times) {
  // Of times in order, only the two ends can matter.
  if (times.size() > 2 * kKeptAtEachEnd && std::ranges::is_sorted(times)) {
    add(times.first(kKeptAtEachEnd));
    return add(times.last(kKeptAtEachEnd));
  }
  for (double const time : times) {
    if (time < low_ || time > high_) kept_.push_back(time);
  }
  if (kept_.size() > 16 * kKeptAtEachEnd) prune();
}

void ExtremeTimes::prune() {
  if (kept_.size() <= 2 * kKeptAtEachEnd) return;
  auto const low = kept_.begin() + kKeptAtEachEnd;
  auto const high = kept_.end() - kKeptAtEachEnd;
  std::nth_element(kept_.begin(), low, kept_.end());
  low_ = *low;
  std::nth_element(low, high, kept_.end());
  high_ = *high;
  kept_.erase(low, high);
}

std::vector<double> ExtremeTimes::sorted() {
  prune();
  std::ranges::sort(kept_);
  return kept_;
}

// A few times are wild if a gap sets them apart from the rest. How wide that must be depends on how little
// else could explain them: in a file that is otherwise in order, a time that is out of place needs only a
// small one, while one that is in its place must be impossible.
void TimeSurvey::find_wild(Reading::Span& span, double reach, std::optional<double> most_jump,
                           double now) const {
  constexpr std::size_t kLinesToAgree = 16;
  constexpr double kYear1973 = 1e8;
  std::size_t const size = extremes.size();
  std::size_t const most =
      std::min<std::size_t>((std::max<std::uint64_t>(count, 1) - 1) / 2, kKeptAtEachEnd - 1);
  std::uint64_t const disorder = std::min(within_files.rises, within_files.falls);
  auto const are_few = [&](std::size_t wild) { return wild <= std::max<std::uint64_t>(1, count / 20); };

  std::size_t lowest = 0;  // that is not wild
  for (std::size_t wild = 1; wild <= most && are_few(wild) && !most_jump; ++wild) {
    double const rest = extremes[size - 1 - std::min(most, size / 4)] - extremes[wild];
    bool const is_odd = disorder > 0 || (extremes[wild - 1] < kYear && extremes[wild] > kYear1973);
    if (is_odd && extremes[wild] - extremes[wild - 1] > std::max(10 * kYear, 10 * rest)) lowest = wild;
  }
  if (lowest > 0) span.earliest = extremes[lowest];

  std::size_t cut = 0;
  for (std::size_t wild = 1; wild <= most; ++wild) {
    double const below = extremes[size - 1 - wild];
    double const gap = extremes[size - wild] - below;
    double const rest = below - extremes[lowest];
    if (most_jump) {
      if (fresh.falls > 0 && wild - cut < kLinesToAgree && gap > *most_jump) cut = wild;
      continue;
    }
    bool const is_impossible = below < kYear1973 ? gap > std::max(10 * kYear, 1000 * rest)
                                                 : below + gap > now + kYear && gap > std::max(kYear, rest);
    bool const is_only_disorder =
        disorder > 0 && disorder <= wild && count >= kLinesToAgree * wild && gap > std::max(reach, rest);
    bool const is_far_off = (disorder > 0 || std::min(fresh.rises, fresh.falls) > 0) &&
                            gap > std::max({0.9 * kYear, 10 * reach, 10 * rest});
    if (is_impossible || (are_few(wild) && (is_only_disorder || is_far_off))) cut = wild;
  }
  if (cut > 0) span.latest = extremes[size - 1 - cut];
}

}  // namespace freshet
