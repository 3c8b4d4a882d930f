#include "io/formats/times.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

// A date, read a part at a time.
class DateText {
 public:
  explicit DateText(std::string text) : text_(std::move(text)) { parts_.tm_mday = 1, parts_.tm_year = 70; }

  // Reads the first of `patterns` that fits.
  bool take(std::initializer_list<char const*> patterns) {
    for (char const* pattern : patterns) {
      std::tm trial = parts_;
      if (char const* const end = ::strptime(&text_[at_], pattern, &trial)) {
        at_ = end - text_.data();
        parts_ = trial;
        return true;
      }
    }
    return false;
  }
  void take_fraction() {
    if (text_[at_] == '.' || text_[at_] == ',') ++at_, take_digits();
  }
  void take_digits() {
    for (double unit = 0.1; text_[at_] >= '0' && text_[at_] <= '9'; unit /= 10)
      fraction_ += unit * (text_[at_++] - '0');
  }

  // Takes them, leaves a blank in their place, and goes back to the start.
  void cut_digits() {
    std::size_t const from = at_;
    take_digits();
    text_.replace(from, at_ - from, " ");
    at_ = 0;
  }

  // If all has been read. A year of two digits is none.
  [[nodiscard]] std::optional<double> value() const {
    using namespace std::chrono;
    year_month_day const date = year(parts_.tm_year + 1900) / (parts_.tm_mon + 1) / parts_.tm_mday;
    if (at_ != text_.size() || !date.ok() || date.year() < year(100)) return std::nullopt;
    seconds const since_1970 = sys_days(date).time_since_epoch() + hours(parts_.tm_hour) +
                               minutes(parts_.tm_min) + seconds(parts_.tm_sec - parts_.tm_gmtoff);
    return static_cast<double>(since_1970.count()) + fraction_;
  }

 private:
  std::string text_;
  std::size_t at_ = 0;
  std::tm parts_{};
  double fraction_ = 0;
};

// strptime knows no %f. So that and its digits are cut out, and the rest is read in one call.
std::optional<double> by_format(std::string_view field, std::string format) {
  DateText date{std::string(field)};
  if (std::size_t const fraction = format.find("%f"); fraction != std::string::npos) {
    if (!date.take({format.substr(0, fraction).c_str()})) return std::nullopt;
    date.cut_digits();
    format.replace(fraction, 2, " ");
  }
  if (!date.take({format.c_str()})) return std::nullopt;
  date.take_fraction();
  return date.value();
}

}  // namespace

std::optional<double> as_date(std::string_view field) {
  std::string text(field.ends_with(')') ? field.substr(0, field.rfind(" ("))
                                        : field);  // mail names its zone there
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  DateText date(std::move(text));
  bool const has_day = field.find_first_not_of("0123456789") >= 4  // `01/02/03` has no sure year
                           ? date.take({"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%b-%d"})
                           : date.take({"%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %z %Y", "%a, %d %b %Y",
                                        "%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%b %d, %Y", "%b %d %Y"});
  if (!has_day) return std::nullopt;
  if (date.take({" %I:%M:%S %p", " %I:%M %p", "T%H:%M:%S", " %H:%M:%S", "T%H:%M", " %H:%M", "T%H%M%S",
                 ":%H:%M:%S"})) {
    date.take_fraction();
    date.take({" %z UTC", " %z", " UTC", " GMT"});
  }
  return date.value();
}

TimeReader::TimeReader(Reading const& reading)
    : has_unit_(!reading.time_unit.empty()), format_(reading.time_format) {
  struct Unit {
    std::string_view name;
    double times;
    double over;
  };
  static constexpr std::array kUnits{Unit{"s", 1, 1}, Unit{"ms", 1, 1e3}, Unit{"us", 1, 1e6},
                                     Unit{"ns", 1, 1e9}, Unit{"d", 86400, 1}};
  if (!format_.empty() && format_.find('%') == std::string::npos)
    throw UsageError(fmt::format("--time-format: {} has no field; write it as for strptime, like %d/%m/%Y",
                                 shown(format_)));
  if (!has_unit_) return;
  auto const* const unit = std::ranges::find(kUnits, reading.time_unit, &Unit::name);
  if (unit == kUnits.end())
    throw UsageError(fmt::format("--time-unit: {} is none of s, ms, us, ns and d", shown(reading.time_unit)));
  times_ = unit->times;
  over_ = unit->over;
}

std::size_t TimeReader::words() const {
  std::size_t count = 0;
  for (std::string_view rest = format_; !take_word(rest).empty();) ++count;
  return count;
}

std::optional<double> TimeReader::read(std::string_view field) const {
  if (!format_.empty()) return by_format(field, format_);
  auto const number = as_number(field);
  if (!number) return as_date(field);
  return std::isfinite(seconds_in(*number)) ? std::optional(seconds_in(*number)) : std::nullopt;
}

std::string TimeReader::complaint(std::string_view field) const {
  if (!format_.empty())
    return fmt::format("the time {} does not fit --time-format {}", shown(field), shown(format_));
  return fmt::format(
      "the time {} is neither seconds nor a date with the year first, like 2024-03-01 12:30:00; "
      "--time-format reads others, as with %d/%m/%Y or %m/%d/%Y",
      shown(field));
}

std::optional<std::string> TimeReader::doubt(std::span<std::string const> fields, std::string_view column,
                                             std::optional<double> window) const {
  constexpr double kDay = 86400;
  if (!is_plain() || fields.empty()) return std::nullopt;
  auto const all_within = [&](double least, double most) {
    return std::ranges::all_of(fields, [&](std::string const& field) {
      return as_number(field) >= least && as_number(field) < most;
    });
  };
  auto const say = [&](std::string_view what, std::string_view option) {
    return fmt::format(
        "times count as seconds, but {} looks like {}; if so give {}, and otherwise --time-unit s",
        shown(fields[0]), what, option);
  };
  for (auto const& [format, digits] : {std::pair("%Y%m%d", 8U), {"%Y%m%d%H%M", 12U}, {"%Y%m%d%H%M%S", 14U}}) {
    auto const fits = [&, spelling = format, length = digits](std::string const& field) {
      return field.size() == length && (field.starts_with("19") || field.starts_with("20")) &&
             by_format(field, spelling);
    };
    if (std::ranges::all_of(fields, fits)) return say("a date", fmt::format("--time-format {}", format));
  }
  if (all_within(1e17, 1e20)) return say("nanoseconds", "--time-unit ns");
  if (all_within(1e14, 1e17)) return say("microseconds", "--time-unit us");
  if (all_within(1e11, 1e14)) return say("milliseconds", "--time-unit ms");
  bool const is_of_days = lower_case(column).find("date") != std::string::npos ||
                          lower_case(column).find("day") != std::string::npos || window >= kDay;
  if (is_of_days && all_within(1900, 2100)) return say("a year", "--time-format %Y");
  if (is_of_days && all_within(190001, 210000)) return say("a month", "--time-format %Y%m");
  if (is_of_days && all_within(15'000, 75'000)) return say("days, as in a spreadsheet", "--time-unit d");
  return std::nullopt;
}

double parse_time(std::string_view field) {
  TimeReader const reader(Reading{});
  if (auto const seconds = reader.read(field)) return *seconds;
  throw Error(
      fmt::format("the time {} is neither seconds nor a date with the year first, like 2024-03-01 12:30:00",
                  shown(field)));
}

}  // namespace freshet
