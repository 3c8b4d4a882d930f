#include "io/formats/unnamed.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "io/formats/fields.hpp"
#include "io/formats/times.hpp"

namespace freshet {

std::optional<Columns> columns_by_shape(Sample const& sample, bool whole, SourceSpec const& spec,
                                        std::vector<std::string>& notices) {
  auto const is_date = [](std::string const& field) {  // also one that needs --time-format
    auto const has_day = [&](char const* format) {
      return TimeReader({.time_format = format}).read(field.substr(0, field.find(' '))).has_value();
    };
    return !as_number(field) &&
           (as_date(field) ||
            std::ranges::any_of(std::array{"%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y"},
                                has_day));
  };
  auto const is_epoch = [](std::string const& field) {  // from 1990 to 2040, in seconds, or in milliseconds
    double const number = as_number(field).value_or(0);
    return (number > 6.3e8 && number < 2.2e9) || (number > 6.3e11 && number < 2.2e12);
  };
  auto const is_address = [](std::string const& field) {
    return Name::of(field).code >> 62 == kAddressTag >> 62 || std::ranges::count(field, ':') > 1;
  };
  auto const is_anything = [](std::string const& /*field*/) { return true; };
  auto const read_as = [&](std::string_view roles, std::string_view why) {
    notices.push_back(fmt::format("{}, so it is read as with {} {}", why, columns_option(spec), roles));
    return columns_in_order(roles);
  };
  bool const has_three = sample.all_in(2, is_anything);
  if (sample.all_in(0, is_epoch) && sample.all_in(2, is_address) && sample.all_in(4, is_address)) {
    Columns columns = read_as("time,_,src,_,dst", "this looks like a Zeek log without its #fields");
    columns.count = sample.rows()[0].size();
    return columns;
  }
  if (has_three && sample.all_in(0, is_date) && !sample.all_in(1, is_date))
    return read_as("time,src,dst", "the first column holds dates");
  if (has_three && sample.all_in(0, is_epoch) && !sample.all_in(1, is_epoch) && !sample.all_in(2, is_epoch)) {
    notices.push_back(
        fmt::format("the first column is read as vertices, but looks like times; if so give {0} "
                    "time,src,dst, and otherwise {0} src,dst,_",
                    columns_option(spec)));
  }
  if (sample.all_in(2, is_anything) && sample.rows().size() > 1 &&
      sample.all_in(
          1, [&](std::string const& field) { return field == sample.rows()[0][1] && !as_number(field); }) &&
      !sample.all_in(2, [](std::string const& field) { return is_numeric(field); })) {
    notices.push_back(fmt::format("every line's target is {}; if that names the relation, give {} src,_,dst",
                                  shown(sample.rows()[0][1]), columns_option(spec)));
  }
  if (sample.starts_with_counts(whole)) {
    notices.push_back(
        fmt::format("line 1 is read as an edge, but may count the vertices and edges; if so start it with #, "
                    "and otherwise give {} edges",
                    format_option(spec)));
  }
  return std::nullopt;
}

}  // namespace freshet
