#include "io/formats/times.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <date/tz.h>
#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/io.hpp>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

struct Date {
  double seconds;  // as if it were in UTC, unless it has a zone
  bool has_zone;
};

std::optional<double> seconds_at(int year, int month, int day, long second_of_day) {
  using namespace std::chrono;
  year_month_day const date = std::chrono::year(year) / month / day;
  // A year of two digits is none, but some programs write 0001-01-01 for a missing date.
  if (!date.ok() || (year < 100 && year * month * day != 1)) return std::nullopt;
  return static_cast<double>((sys_days(date).time_since_epoch() + seconds(second_of_day)).count());
}

// A date, read a part at a time.
class DateText {
 public:
  explicit DateText(std::string text) : text_(std::move(text)) {
    parts_.tm_mday = 1, parts_.tm_year = 70, parts_.tm_gmtoff = kNoOffset;
  }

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

  // If all has been read.
  [[nodiscard]] std::optional<Date> value() const {
    bool const has_offset = parts_.tm_gmtoff != kNoOffset;
    auto const seconds = seconds_at(
        parts_.tm_year + 1900, parts_.tm_mon + 1, parts_.tm_mday,
        parts_.tm_hour * 3600L + parts_.tm_min * 60L + parts_.tm_sec - (has_offset ? parts_.tm_gmtoff : 0));
    if (at_ != text_.size() || !seconds) return std::nullopt;
    return Date{*seconds + fraction_, has_offset || text_.ends_with('Z')};
  }

 private:
  static constexpr long kNoOffset = 1'000'000;

  std::string text_;
  std::size_t at_ = 0;
  std::tm parts_{};
  double fraction_ = 0;
};

// strptime knows no %f. So that and its digits are cut out, and the rest is read in one call.
std::optional<Date> by_format(std::string_view field, std::string format) {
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

// `2024-03-01 12:30:00.25Z` and the like, which most logs have. strptime takes five times as long.
std::optional<Date> by_iso_8601(std::string_view field) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00";
  auto const is_digit = [](char c) { return c >= '0' && c <= '9'; };
  auto const fits = [&](char c, char wanted) {
    return wanted == '0' ? is_digit(c)
                         : c == wanted || c == (wanted == '-'   ? '/'
                                                : wanted == 'T' ? ' '
                                                                : ':');
  };
  if (!std::ranges::equal(field.substr(0, kShape.size()), kShape, fits)) return std::nullopt;
  auto const two = [&](std::size_t at) { return (field[at] - '0') * 10 + field[at + 1] - '0'; };
  std::size_t at = kShape.size();
  double fraction = 0;
  if (at < field.size() && field[at] == '.') {
    for (double unit = 0.1; ++at < field.size() && is_digit(field[at]); unit /= 10)
      fraction += unit * (field[at] - '0');
  }
  std::string_view const zone = field.substr(at);
  bool const is_utc = zone == "Z" || zone == "+0000" || zone == "+00:00";
  if ((!zone.empty() && !is_utc) || two(11) > 23 || two(14) > 59 || two(17) > 59) return std::nullopt;
  auto const seconds =
      seconds_at(two(0) * 100 + two(2), two(5), two(8), two(11) * 3600L + two(14) * 60L + two(17));
  return seconds ? std::optional(Date{*seconds + fraction, is_utc}) : std::nullopt;
}

std::optional<Date> by_custom(std::string text, Reading::DateOrder order) {
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  bool const has_year_first = text.find_first_not_of("0123456789") >= 4;  // `01/02/03` has no sure year
  DateText date(std::move(text));
  bool const has_day =
      has_year_first
          ? date.take({"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%b-%d"})
          : date.take({"%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %z %Y", "%a, %d %b %Y", "%d %b %Y",
                       "%d-%b-%Y", "%d/%b/%Y", "%b %d, %Y", "%b %d %Y"}) ||
                (order == Reading::DateOrder::day_first && date.take({"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"})) ||
                (order == Reading::DateOrder::month_first && date.take({"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"}));
  if (!has_day) return std::nullopt;
  date.take({","});
  if (date.take({" %I:%M:%S %p", " %I:%M %p", "T%H:%M:%S", " %H:%M:%S", "T%H:%M", " %H:%M", "T%H%M%S",
                 ":%H:%M:%S"})) {
    date.take_fraction();
    date.take({" %z"});
  }
  return date.value();
}

// Takes a word such as CEST or UTC out of a date, and returns it.
std::string take_zone_name(std::string& text) {
  if (text.ends_with(')'))
    text.resize(std::min(text.rfind(" ("), text.size()));  // mail repeats its offset there
  auto const is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  for (auto end = text.begin(); end != text.end();) {
    auto const start = std::find_if(end, text.end(), is_letter);
    end = std::find_if_not(start, text.end(), is_letter);
    std::string word(start, end);
    bool const is_name = word.size() >= 3 && word.size() <= 4 && word.ends_with('T') && word != "OCT" &&
                         word != "SAT" && word != "SEPT";
    if (lower_case(word) == "utc" || lower_case(word) == "gmt") {
      word = "UTC";
    } else if (!is_name && word != "MSK") {
      continue;
    }
    text.erase(start, end);
    boost::trim(text);
    return word;
  }
  return {};
}

}  // namespace

TimeReader::TimeReader(Reading const& reading) : format_(reading.time_format), order_(reading.date_order) {
  static constexpr std::array<std::pair<std::string_view, TimeUnit>, 7> kUnits{{{"", {}},
                                                                                {"s", {}},
                                                                                {"ms", {1, 1e3}},
                                                                                {"us", {1, 1e6}},
                                                                                {"ns", {1, 1e9}},
                                                                                {"d", {86400, 1}},
                                                                                {"any", {1, 0}}}};
  if (!format_.empty() && format_.find('%') == std::string::npos)
    throw UsageError(fmt::format("--time-format: {} has no field; write it as for strptime, like %d/%m/%Y",
                                 shown(format_)));
  for (std::string_view rest = format_; !take_word(rest).empty();) ++words_;
  auto const* const unit =
      std::ranges::find(kUnits, reading.time_unit, [](auto const& one) { return one.first; });
  if (unit == kUnits.end())
    throw UsageError(fmt::format("--time-unit: {} is none of s, ms, us, ns and d", shown(reading.time_unit)));
  unit_ = unit->second;
  zone_ = zone_called(reading.time_zone);
}

date::time_zone const* zone_called(std::string const& name) try {
  return name.empty() ? nullptr : date::locate_zone(name);
} catch (std::runtime_error const&) {
  throw UsageError(fmt::format(
      "--time-zone: there is no zone {}; give one of IANA's names, such as Europe/Berlin", shown(name)));
}

std::optional<double> TimeReader::read(std::string_view field) const {
  auto const number = format_.empty() ? as_number(field) : std::nullopt;
  if (!number) return read_date(field);
  double const seconds = unit_.seconds_in(*number);
  return std::isfinite(seconds) ? std::optional(seconds) : std::nullopt;
}

// A name such as CST stands for several zones, so it only picks among the offsets of the one that is given.
// An hour that comes twice in autumn is otherwise the one that is nearer to the line before.
std::optional<double> TimeReader::read_date(std::string_view field) const {
  std::optional<Date> date = format_.empty() ? by_iso_8601(field) : std::nullopt;
  std::string name;
  if (!date) {
    std::string text(field);
    if (format_.empty() || format_.find("%Z") != std::string::npos) name = take_zone_name(text);
    date = format_.empty() ? by_custom(std::move(text), order_)
                           : by_format(text, boost::erase_first_copy(format_, "%Z"));
  }
  if (!date) return std::nullopt;
  if (date->has_zone || name == "UTC" || format_ == "%s" || (zone_ == nullptr && name.empty()))
    return date->seconds;
  if (zone_ == nullptr) return std::nullopt;
  date::local_info const local =
      zone_->get_info(date::local_seconds(std::chrono::seconds(std::llround(std::floor(date->seconds)))));
  auto const by = [&](date::sys_info const& info) {
    return date->seconds - static_cast<double>(info.offset.count());
  };
  bool const is_second =
      local.result == date::local_info::ambiguous &&
      (name.empty() ? std::abs(by(local.second) - last_local_) < std::abs(by(local.first) - last_local_)
                    : local.second.abbrev == name);
  date::sys_info const& meant = is_second ? local.second : local.first;
  if (!name.empty() && meant.abbrev != name) return std::nullopt;
  return last_local_ = by(meant);
}

std::string TimeReader::complaint(std::string_view field) const {
  std::string text(field);
  if (std::string const name = take_zone_name(text); !name.empty() && name != "UTC")
    return fmt::format(
        "the time {} is in the zone {}; say which that is, as with --time-zone America/New_York",
        shown(field), name);
  if (!format_.empty())
    return fmt::format("the time {} does not fit --time-format {}", shown(field), shown(format_));
  if (order_ != Reading::DateOrder::unknown) {
    return fmt::format(
        "the time {} is no date with the {} first, as the others are; --time-format sets the spelling",
        shown(field), order_ == Reading::DateOrder::day_first ? "day" : "month");
  }
  return fmt::format(
      "the time {} is neither seconds nor a date with the year first, like 2024-03-01 12:30:00; "
      "--time-format reads others, as with %d/%m/%Y, or '%m/%d/%y %H:%M' for a year of two digits",
      shown(field));
}

// Nobody puts the month first between points.
std::vector<double> parse_times(std::span<std::string_view const> fields, Reading reading) {
  using enum Reading::DateOrder;
  auto const read_all = [&](Reading::DateOrder order) {
    reading.date_order = order;
    TimeReader const reader(reading);
    std::vector<double> times;
    for (std::string_view const field : fields) {
      std::optional<double> const time = reader.read(boost::trim_copy(std::string(field)));
      if (!time) break;
      times.push_back(*time);
    }
    return times;
  };
  std::vector<double> plain = read_all(unknown);
  if (plain.size() == fields.size()) return plain;
  std::vector<double> by_day = read_all(day_first);
  std::vector<double> by_month = read_all(month_first);
  std::size_t const most = std::max(by_day.size(), by_month.size());
  if (most < fields.size()) {
    reading.date_order = most == plain.size() ? unknown : most == by_day.size() ? day_first : month_first;
    throw Error(fmt::format("row {}: {}", most, TimeReader(reading).complaint(fields[most])));
  }
  if (by_day.size() < most) return by_month;
  if (by_month.size() < most || by_day == by_month || fields[plain.size()].find('.') <= 2) return by_day;
  throw Error(
      fmt::format("row {}: no date tells whether {} has the day or the month first; give --time-format",
                  plain.size(), shown(fields[plain.size()])));
}

double parse_time(std::string_view field) {
  TimeReader const reader(Reading{});
  if (auto const seconds = reader.read(field)) return *seconds;
  throw Error(
      fmt::format("the time {} is neither seconds nor a date with the year first, like 2024-03-01 12:30:00",
                  shown(field)));
}

}  // namespace freshet
