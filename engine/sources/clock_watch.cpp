#include "engine/sources/clock_watch.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace freshet {
namespace {

constexpr double kTenYears = 10 * 365.25 * 86400;
constexpr int kLongRun = 1000;  // lines

}  // namespace

ClockWatch::ClockWatch(Window window, double inherited)
    : window_(std::move(window)),
      suspect_time_(inherited),
      suspect_place_("from a checkpoint or an earlier source, ") {}

void ClockWatch::look(ChangeBlock const& block, FunctionRef<std::string(std::size_t)> place,
                      std::vector<std::string>& notices) {
  std::size_t const none = block.times.size();
  std::size_t suspect = none;  // spelled late, since a sparse stream has many
  auto const spell_suspect = [&] {
    if (suspect != none) suspect_place_ = place(std::exchange(suspect, none));
  };
  for (std::size_t i = 0; i < block.times.size(); ++i) {
    double const time = block.times[i];
    double const clock = block.clocks[i];
    bool wrong = false;
    if (time == kNoTime) continue;
    ++timed_;
    if (clock <= time - window_.length()) {
      suspect = i;
      suspect_time_ = time;
      stale_lead_ = 0;
      wrong = clock != kNoClock && time - clock > kTenYears;
    } else if (time <= window_.horizon(clock)) {
      too_old_ += block.changes[i].op == Op::insert ? 1 : 0;
      stale_lead_ = std::min(stale_lead_ + 1, kLongRun);
      wrong = stale_lead_ > 0 && clock - suspect_time_ < window_.length();
      if (until_next_ > 0) until_next_ = kLongRun;
    } else {
      stale_lead_ = std::max(stale_lead_ - 1, -kLongRun);
      until_next_ = std::max(until_next_ - 1, 0);
    }
    if (!wrong || until_next_ > 0) continue;
    spell_suspect();
    tell(notices);
  }
  spell_suspect();
  bool const are_many =
      (too_old_ >= 100 && 20 * too_old_ >= timed_) || (too_old_ >= 3 && 4 * too_old_ >= timed_);
  if (are_many && !std::exchange(has_told_, true))
    notices.emplace_back(
        "many insertions are already too old for the window when they come, so no analysis sees them; sort "
        "the input by time, or widen --window");
}

void ClockWatch::tell(std::vector<std::string>& notices) {
  until_next_ = kLongRun;
  has_told_ = true;
  notices.push_back(
      fmt::format("{}the time {} has put the clock so far ahead that other lines are too old for the window. "
                  "If the lines are not in order, sort them by time. If it is wrong, --max-time-jump keeps "
                  "such a line out, and --resume --reset-clock-after "
                  "TIME sets a checkpoint's clock back",
                  suspect_place_, suspect_time_));
}

}  // namespace freshet
