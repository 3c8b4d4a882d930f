// Times as numbers and as dates.
#include <algorithm>
#include <chrono>
#include <ctime>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

// Reads the first of `patterns` that fits off the front of `at`.
bool take(char const*& at, std::initializer_list<char const*> patterns, std::tm& parts) {
  for (char const* pattern : patterns) {
    std::tm trial = parts;
    if (char const* const end = ::strptime(at, pattern, &trial)) {
      at = end;
      parts = trial;
      return true;
    }
  }
  return false;
}

std::optional<double> as_date(std::string const& text) {
  if (text.find_first_not_of("0123456789") < 4) return std::nullopt;  // `01/02/03` has no sure year
  std::tm parts{};
  char const* at = text.c_str();
  if (!take(at, {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"}, parts)) return std::nullopt;
  double fraction = 0;
  if (take(at, {" %I:%M:%S %p", " %I:%M %p", "T%H:%M:%S", " %H:%M:%S", "T%H:%M", " %H:%M", "T%H%M%S"},
           parts)) {
    if (*at == '.' || *at == ',') {
      for (double unit = 0.1; *++at >= '0' && *at <= '9'; unit /= 10) fraction += unit * (*at - '0');
    }
    take(at, {" %z UTC", " %z", " UTC", " GMT"}, parts);
  }
  using namespace std::chrono;
  year_month_day const date = year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
  if (at != text.c_str() + text.size() || !date.ok()) return std::nullopt;
  seconds const since_1970 = sys_days(date).time_since_epoch() + hours(parts.tm_hour) +
                             minutes(parts.tm_min) + seconds(parts.tm_sec - parts.tm_gmtoff);
  return static_cast<double>(since_1970.count()) + fraction;
}

}  // namespace

std::optional<double> as_time(std::string_view field) {
  auto const seconds = as_number(field);
  return seconds ? seconds : as_date(std::string(field));
}

double parse_time(std::string_view field) {
  if (auto const seconds = as_time(field)) return *seconds;
  throw Error(
      fmt::format("the time {} is neither seconds nor a date with the year first, like 2024-03-01 12:30:00",
                  shown(field)));
}

}  // namespace freshet
