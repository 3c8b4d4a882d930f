// Times as numbers and as dates.
#pragma once

#include "io/source.hpp"

namespace date {
class time_zone;
}

namespace freshet {

// What a judge throws for dates that may have the day or the month first.
struct UnclearDates : Error {
  using Error::Error;
};

// Null for an empty name. Throws UsageError for a zone that there is not.
date::time_zone const* zone_called(std::string const& name);

// How many of a number's units make a second, if it is the time since 1970 of some day after 1973.
inline double units_by_size(double number) {
  return number < 1e11 ? 1 : number < 1e14 ? 1e3 : number < 1e17 ? 1e6 : 1e9;
}

// Turns a plain number into seconds.
struct TimeUnit {
  double times = 1;
  double over = 1;  // or 0, for units_by_size

  [[nodiscard]] double seconds_in(double number) const {
    return over == 1 ? number * times : number / (over == 0 ? units_by_size(number) : over);
  }
};

class TimeReader {
 public:
  // Throws UsageError for a unit, a format or a zone that there is not.
  explicit TimeReader(Reading const& reading);

  // Whether a time may be a plain number, in that unit.
  [[nodiscard]] bool takes_numbers() const { return format_.empty(); }
  [[nodiscard]] TimeUnit unit() const { return unit_; }
  // How many words a date has, if the format says.
  [[nodiscard]] std::size_t words() const { return words_; }
  // In seconds since 1970.
  [[nodiscard]] std::optional<double> read(std::string_view field) const;
  // Why that gave nothing.
  [[nodiscard]] std::string complaint(std::string_view field) const;

 private:
  [[nodiscard]] std::optional<double> read_date(std::string_view field) const;

  TimeUnit unit_;
  std::string format_;
  std::size_t words_ = 0;
  Reading::DateOrder order_;
  date::time_zone const* zone_ = nullptr;  // for UTC
  mutable double last_local_ = kNoClock;   // the last time that it has read in that zone
};

}  // namespace freshet
