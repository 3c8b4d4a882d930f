// Which times have expired at a clock.
#pragma once

#include <cmath>
#include <functional>
#include <utility>

namespace freshet {

// The times of one step.
struct StepSpan {
  double after = 0;
  double last = 0;

  [[nodiscard]] bool holds(double time) const { return time > after && time <= last; }
};

// A step of the calendar does not hold its end, so its tick bears the last double before that. Events give
// the end itself.
inline double stated_clock(double clock) {
  double const whole = std::ceil(clock);
  return whole - clock < 1e-3 && std::nextafter(clock, whole) == whole ? whole + 0.0 : clock;
}

// Each thread needs a copy of its own.
class Window {
 public:
  // With `step_around` it holds the clock's step, which is about that long.
  Window(double length, std::function<StepSpan(double time)> step_around = {})
      : length_(length), step_around_(std::move(step_around)) {}

  [[nodiscard]] double length() const { return length_; }
  // The latest time that is too old.
  [[nodiscard]] double horizon(double clock) const {
    if (!step_around_) return clock - length_;
    if (!step_.holds(clock)) look_up(clock);
    return step_.after;
  }

 private:
  [[gnu::noinline]] void look_up(double clock) const { step_ = step_around_(clock); }

  double length_;
  std::function<StepSpan(double)> step_around_;
  mutable StepSpan step_;
};

}  // namespace freshet
