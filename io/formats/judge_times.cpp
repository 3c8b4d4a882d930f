#include "io/formats/judge_times.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/formats/fields.hpp"
#include "io/formats/times.hpp"

namespace freshet {
namespace {

using DateOrder = Reading::DateOrder;
using TimeFields = std::span<std::string const>;

constexpr double kDay = 86400;

// The times that the fields give under that reading.
std::vector<double> times_in(TimeFields fields, Reading const& reading) {
  TimeReader const reader(reading);
  std::vector<double> times;
  for (std::string const& field : fields) {
    if (auto const time = reader.read(field)) times.push_back(*time);
  }
  return times;
}

// The value at that share of their order, or just below, since a wild time is mostly too late.
double quantile_of(std::vector<double> values, double share) {
  auto const place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

// Nobody puts the month first between points.
void judge_date_order(Reading& reading, SourceSpec const& spec, TimeFields fields) {
  auto const count = [&](DateOrder order) { return times_in(fields, {.date_order = order}).size(); };
  std::size_t const by_day = count(DateOrder::day_first);
  std::size_t const by_month = count(DateOrder::month_first);
  if (std::max(by_day, by_month) == count(DateOrder::unknown)) return;
  if (by_day != by_month || fields[0].find('.') <= 2) {
    reading.date_order = by_day >= by_month ? DateOrder::day_first : DateOrder::month_first;
  } else if (spec.wants_times) {
    char const mark = fields[0].find('-') <= 2 ? '-' : '/';
    auto const colons = std::ranges::count(fields[0], ':');
    bool const has_half_days = fields[0].ends_with('M');
    std::string const rest = colons == 0 ? ""
                                         : fmt::format(" {}:%M{}{}", has_half_days ? "%I" : "%H",
                                                       colons > 1 ? ":%S" : "", has_half_days ? " %p" : "");
    throw UnclearDates(fmt::format(
        "no date tells whether {0} has the day or the month first; give --time-format '%d{1}%m{1}%Y{2}' "
        "or --time-format '%m{1}%d{1}%Y{2}'",
        shown(fields[0]), mark, rest));
  }
}

// Years, months and a spreadsheet's days are as likely to be seconds from the start of a trace.
void check_small_numbers(Reading& reading, Head const& head, std::vector<double> const& numbers,
                         std::string_view column) {
  struct Likeness {
    double least;
    double most;
    std::string_view what;
    std::string_view option;
  };
  static constexpr std::array kLikenesses{
      Likeness{1900, 2100, "a year", "--time-format %Y"},
      Likeness{190001, 210000, "a month", "--time-format %Y%m"},
      Likeness{15'000, 75'000, "days, as in a spreadsheet", "--time-unit d"}};
  std::string const name = lower_case(column);
  bool const is_named_so =
      std::ranges::any_of(std::array{"date", "day", "month", "year"},
                          [&](char const* word) { return name.find(word) != std::string::npos; });
  auto const [least, most] = std::ranges::minmax(numbers);
  for (Likeness const& like : kLikenesses) {
    if (least < like.least || most >= like.most || !(is_named_so || head.spec.reach >= kDay)) continue;
    std::string const doubt = fmt::format(
        "the time {} may be seconds, but looks like {}; if so give {}, and otherwise --time-unit s",
        numbers[0], like.what, like.option);
    if (is_named_so || head.whole) throw Error(doubt);
    reading.notices.push_back(doubt);  // later lines will most likely leave that range
  }
}

void judge_numbers(Reading& reading, Head const& head, TimeFields fields, std::vector<double> const& numbers,
                   std::string_view column) {
  for (auto const& [format, digits] : {std::pair("%Y%m%d", 8U), {"%Y%m%d%H%M", 12U}, {"%Y%m%d%H%M%S", 14U}}) {
    auto const fits = [reader = TimeReader({.time_format = format}),
                       length = digits](std::string const& field) {
      return field.size() == length && (field.starts_with("19") || field.starts_with("20")) &&
             reader.read(field);
    };
    if (2 * std::ranges::count_if(fields, fits) > std::ssize(fields))
      return void(reading.time_format = format);
  }
  std::vector<double> given = numbers;
  std::erase(given, 0);  // which stands for none
  double const middle = given.empty() ? 0 : quantile_of(given, 0.5);
  double const units = units_by_size(middle);
  auto const is_hour = [reader = TimeReader({.time_format = "%Y%m%d%H"})](std::string const& field) {
    return field.size() == 10 && field.starts_with("20") && reader.read(field);
  };
  if (head.spec.wants_times && !head.is_feed && fields.size() > 1 && std::ranges::all_of(fields, is_hour))
    throw Error(fmt::format(
        "the time {} may be seconds, or a date and an hour; give --time-unit s or --time-format %Y%m%d%H",
        fields[0]));
  if (constexpr double kYear1995 = 7.9e17; head.spec.wants_times && units == 1e9 && middle < kYear1995) {
    throw Error(fmt::format(
        "the time {} may be nanoseconds from before 1995, or ticks of Windows, which Freshet does not read; "
        "give --time-unit ns, or save them as dates",
        fields[0]));
  }
  if (units > 1 || (given.empty() && head.is_feed)) {
    // A feed's first line may be the only one that is not in seconds.
    reading.time_unit = head.is_feed ? "any" : units == 1e3 ? "ms" : units == 1e6 ? "us" : "ns";
  } else if (head.spec.wants_times) {
    check_small_numbers(reading, head, numbers, column);
  }
}

// Such as nanoseconds since 1970.
bool is_finer_than_double(std::string const& field) {
  constexpr std::size_t kMostDecimals = 6;
  std::size_t const point = field.rfind('.');
  if (point == std::string::npos) return as_number(field) >= 1e17;
  return std::min(field.find_first_not_of("0123456789", point + 1), field.size()) - point - 1 > kMostDecimals;
}

}  // namespace

void judge_times(Reading& reading, Head const& head, TimeFields fields, std::string_view column) {
  constexpr double kOneYear = 365.25 * kDay;
  SourceSpec const& spec = head.spec;
  if (fields.empty()) return;
  std::vector<double> numbers;
  for (std::string const& field : fields) {
    if (auto const number = as_number(field)) numbers.push_back(*number);
  }
  if (reading.time_format.empty() && 2 * numbers.size() <= fields.size()) {
    if (reading.date_order == DateOrder::unknown) judge_date_order(reading, spec, fields);
  } else if (reading.time_format.empty() && reading.time_unit.empty()) {
    judge_numbers(reading, head, fields, numbers, column);
  }
  reading.splits_ties = spec.keeps_times && std::ranges::any_of(fields, is_finer_than_double);
  if (!spec.reach || spec.max_time_jump || head.is_feed) return;
  // Only times that are plainly dates of these decades get a bound, and not those that count from a trace's
  // start.
  std::vector<double> const times = times_in(fields, reading);
  if (times.empty()) return;
  double const low = quantile_of(times, 0.25);
  double const high = quantile_of(times, 0.75);
  if (low > 20 * kOneYear && high < 70 * kOneYear && high - low < kOneYear)
    reading.latest_time = high + 70 * kOneYear;
}

bool is_some_date(std::string_view field) {
  auto const is_read = [&](DateOrder order) {
    return TimeReader({.date_order = order}).read(field).has_value();
  };
  return !as_number(field) && (is_read(DateOrder::day_first) || is_read(DateOrder::month_first));
}

}  // namespace freshet
