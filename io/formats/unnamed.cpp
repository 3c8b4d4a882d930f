#include "io/formats/unnamed.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "io/formats/fields.hpp"
#include "io/formats/judge_times.hpp"

namespace freshet {

std::optional<Columns> columns_by_shape(Sample const& sample, bool whole, SourceSpec const& spec,
                                        Reading& reading) {
  constexpr std::size_t kTooFewForChance = 8;
  std::vector<std::string>& notices = reading.notices;
  auto const is_date = [](std::string const& field) { return is_some_date(field); };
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
    reading.says_directed = true;
    return columns;
  }
  constexpr std::size_t kFieldsOfVpc = 14;
  if (sample.all_in(2, [](std::string const& field) { return field.starts_with("eni-"); }) &&
      sample.rows()[0].size() == kFieldsOfVpc) {
    reading.says_directed = reading.has_other_events = true;
    reading.unset = "-";
    return read_as("_,_,_,src,dst,_,_,_,_,_,_,time,_,_",
                   "this looks like a flow log of Amazon VPC without its header");
  }
  if (has_three && sample.all_in(0, is_date) && !sample.all_in(1, is_date))
    return read_as("time,src,dst", "the first column holds dates");
  auto const is_one_of = [](std::string_view words) {
    return
        [words](std::string const& field) { return words.find(' ' + field + ' ') != std::string_view::npos; };
  };
  bool const has_arrows = sample.all_in(1, is_one_of(" -> --> => > → "));
  bool const has_back_arrows = sample.all_in(1, is_one_of(" <- <-- <= < ← "));
  if (has_three && (has_arrows || has_back_arrows || sample.all_in(1, is_one_of(" - -- <-> <=> — ↔ ")))) {
    reading.says_directed = has_arrows || has_back_arrows;
    return columns_in_order(has_back_arrows ? "dst,_,src" : "src,_,dst");
  }
  if (has_three && sample.all_in(0, is_epoch) && !sample.all_in(1, is_epoch) && !sample.all_in(2, is_epoch)) {
    throw Error(fmt::format(
        "the first column may hold vertices, but looks like times; if so give {0} time,src,dst, and "
        "otherwise {0} src,dst,_",
        columns_option(spec)));
  }
  if (has_three && sample.rows().size() > 1 &&
      sample.all_in(
          1, [&](std::string const& field) { return field == sample.rows()[0][1] && !as_number(field); }) &&
      !sample.all_in(2, [](std::string const& field) { return is_numeric(field); })) {
    throw Error(fmt::format(
        "every line has {1} in its second column; if that names the relation give {0} src,_,dst, and if it "
        "is the target {0} src,dst,_",
        columns_option(spec), shown(sample.rows()[0][1])));
  }
  if (sample.starts_with_counts(whole)) {
    std::string const doubt = fmt::format(
        "line 1 may be an edge, or count the vertices and edges; if it counts them start it "
        "with #, and otherwise give {} edges",
        format_option(spec));
    if (sample.rows().size() > kTooFewForChance) throw Error(doubt);
    notices.push_back(doubt);
  }
  if (spec.wants_weights && !reading.has_dictionaries &&
      sample.all_in(2, [](std::string const& field) { return as_number(field).has_value(); })) {
    throw Error(fmt::format(
        "an analysis uses weights, and the third column may hold them; if so give {0} src,dst,weight, and "
        "otherwise {0} src,dst,_",
        columns_option(spec)));
  }
  return std::nullopt;
}

}  // namespace freshet
