#include "io/steps.hpp"

#include <algorithm>
#include <array>

#include <date/tz.h>

#include "io/formats/times.hpp"

namespace freshet {
namespace {

constexpr double kLengthOfDay = 86400;
constexpr double kFarthestDay = 1e7;  // from 1970. The calendar ends soon after
constexpr std::array<std::string_view, 6> kWordsOfLength{"", "day", "week", "month", "year", "step"};
constexpr std::array<double, 6> kMostDays{0, 1, 7, 31, 366, 0};
constexpr std::array<double, 6> kMeanDays{0, 1, 7, 365.2425 / 12, 365.2425, 0};

// Of the step with that number. Step 0 holds the first day of 1970, a Thursday.
date::local_days first_day(Length::Word word, int number) {
  using enum Length::Word;
  if (word == day || word == week) return date::local_days(date::days(word == day ? number : 7 * number - 3));
  return date::local_days((date::year(1970) / 1 + date::months(word == month ? number : 12 * number)) / 1);
}

}  // namespace

Length::Length(Word given)
    : seconds(kLengthOfDay * kMostDays.at(static_cast<std::size_t>(given))), word(given) {}

std::optional<Length> Length::named(std::string_view word) {
  auto const* const found = std::find(kWordsOfLength.begin() + 1, kWordsOfLength.end(), word);
  if (found == kWordsOfLength.end()) return std::nullopt;
  return Length(static_cast<Word>(found - kWordsOfLength.begin()));
}

std::string_view Length::name() const { return kWordsOfLength.at(static_cast<std::size_t>(word)); }

StepEnds::StepEnds(RunOptions const& options)
    : length_(options.step.value()),
      window_(options.window.value_or(0)),
      zone_(are_of_calendar() ? zone_called(options.time_zone) : nullptr) {}

double StepEnds::most_in_gap() const { return are_of_calendar() ? 100'000 : window_ / length_ + 3; }

double StepEnds::number_near(double time) const {
  if (!are_of_calendar()) return std::floor(time / length_);
  double const days = std::clamp(time / kLengthOfDay, -kFarthestDay, kFarthestDay);
  return std::floor(days / kMeanDays.at(static_cast<std::size_t>(length_.word))) - 1;
}

// A day whose midnight is skipped starts when the clocks jump, and one that has two at the first.
double StepEnds::last_of(double number) const {
  if (!are_of_calendar()) return multiple_of(length_, number);
  if (number * kMeanDays.at(static_cast<std::size_t>(length_.word)) > kFarthestDay) return kNoTime;
  date::local_seconds const midnight = first_day(length_.word, static_cast<int>(number) + 1);
  std::chrono::seconds const end = zone_ == nullptr
                                       ? midnight.time_since_epoch()
                                       : zone_->to_sys(midnight, date::choose::earliest).time_since_epoch();
  return std::nextafter(static_cast<double>(end.count()), kNoClock);
}

StepSpan StepEnds::around(double time) const {
  constexpr int kMostTries = 5;
  double const near = number_near(time);
  StepSpan span{kNoClock, last_of(near - 1)};
  for (int more = 0; more < kMostTries && span.last < time; ++more) span = {span.last, last_of(near + more)};
  return span;
}

std::optional<Window> window_of(RunOptions const& options) {
  if (!options.window) return std::nullopt;
  if (options.window->word != Length::Word::step) return Window(*options.window);
  return Window(options.step.value(), [ends = StepEnds(options)](double time) { return ends.around(time); });
}

}  // namespace freshet
