// What one pass over the times of some files finds: whether they are in order, and which are wild.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <freshet/reading.hpp>

namespace freshet {

// Of consecutive times: how often they rise and fall. Those of consecutive parts add up.
struct TimeSteps {
  std::uint64_t count = 0;
  std::uint64_t rises = 0;
  std::uint64_t falls = 0;
  double first = 0;
  double last = 0;

  static TimeSteps of(std::span<double const> times);
  void append(TimeSteps const& next);
};

// The earliest and the latest times, some thousands of each.
class ExtremeTimes {
 public:
  void add(std::span<double const> times);
  // In ascending order, with none twice that was added once.
  [[nodiscard]] std::vector<double> sorted();

 private:
  void prune();

  std::vector<double> kept_;
  double low_ = 0;  // those between these two need not be kept, once some have been pruned
  double high_ = -1;
};

struct TimeSurvey {
  std::uint64_t count = 0;       // of all times, with those that earlier runs have taken
  TimeSteps fresh;               // those past the files' spans, from file to file too
  TimeSteps within_files;        // only their rises and falls, each from the time before it in its file
  std::vector<double> extremes;  // in ascending order

  // Sets the span's earliest and latest time, if some are wild. `reach` is the window or the step, and
  // `most_jump` the user's bound. `now` is by the wall clock.
  void find_wild(Reading::Span& span, double reach, std::optional<double> most_jump, double now) const;
};

}  // namespace freshet
