#include "io/formats/filter.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/amounts.hpp"
#include "io/formats/fields.hpp"

namespace freshet {

// A test compares a name without the set that it gets.
Filter::Filter(Reading const& reading)
    : speller_(reading.name_rule), times_(reading), decimal_mark_(reading.decimal_mark) {
  for (std::string const& text : reading.where) tests_.push_back(parse(text, reading));
}

Filter::Test Filter::parse(std::string const& text, Reading const& reading) const {
  constexpr double kWholeDay = 86400;
  std::string const lower = lower_case(text);
  std::size_t const at =
      std::min({text.find_first_of("=!<>"), lower.find(" in "), lower.find(" not in "), text.size()});
  Test test{boost::trim_copy(text.substr(0, at))};
  if (at < text.size() && text[at] == ' ') {
    test.relation = lower.compare(at, 4, " in ") == 0 ? "=" : "!=";
    std::string list = boost::trim_copy(text.substr(lower.find(" in ", at) + 4));
    if (list.starts_with('(') && list.ends_with(')')) list = list.substr(1, list.size() - 2);
    if (list.starts_with('\'')) std::ranges::replace(list, '\'', '"');
    Fields values;
    values.split(list, ',');
    for (std::string_view const value : values.all) add_value(test, std::string(value));
    return test;
  }
  std::size_t const end =
      std::min(text.size(), at + (text.compare(std::min(at + 1, text.size()), 1, "=") == 0 ? 2 : 1));
  test.relation = text.substr(at, end - at) == "==" ? "=" : text.substr(at, end - at);
  std::string const value = boost::trim_copy(text.substr(end));
  std::optional<double> bound = as_number(value);
  test.is_of_dates = !bound;
  if (!bound) bound = TimeReader({.time_zone = reading.time_zone}).read(value);
  if (!bound) bound = times_.read(value);
  bool const is_of_order = test.relation.starts_with('<') || test.relation.starts_with('>');
  if (test.column.empty() || test.relation.empty() || test.relation == "!" || (is_of_order && !bound)) {
    throw UsageError(
        fmt::format("--where: {} is none of COLUMN=TEXT, COLUMN!=TEXT, `COLUMN in A,B`, `COLUMN not in A,B`, "
                    "and <, <=, > or >= with a number or a date",
                    shown(text)));
  }
  if (test.relation == "!=" && value.find(',') != std::string::npos &&
      value.find_first_not_of("0123456789, ") == std::string::npos)
    throw UsageError(fmt::format(
        "--where: write a list as `{} not in {}`, and one value with a comma in double quotes there",
        test.column, value));
  test.is_of_dates &= bound.has_value();
  test.bound = bound.value_or(0);
  if (test.is_of_dates && value.find(':') == std::string::npos) test.length = kWholeDay;
  add_value(test, value);
  return test;
}

void Filter::add_value(Test& test, std::string const& value) try {
  test.texts.push_back(value);
  if (auto const subnet = Subnet::in(value)) test.subnets.push_back(*subnet);
} catch (UsageError const& error) {
  throw UsageError(fmt::format("--where: {}", error.what()));
}

bool Filter::has_value(Test const& test, std::string_view field) const {
  if (std::ranges::find(test.texts, field) != test.texts.end()) return true;
  if (auto const number = field.ends_with(".0") ? as_number(field) : std::nullopt)
    return std::ranges::any_of(test.texts,
                               [&](std::string const& text) { return as_number(text) == number; });
  if (!test.is_of_names && test.subnets.empty()) return false;
  std::string room;
  std::string_view const name = test.is_of_names ? speller_.spell(field, room) : field;
  if (std::ranges::find(test.texts, name) != test.texts.end()) return true;
  auto const address = test.subnets.empty() ? std::nullopt : Address::of(Name::of(name));
  return address &&
         std::ranges::any_of(test.subnets, [&](Subnet const& subnet) { return subnet.contains(*address); });
}

std::vector<std::string> Filter::names() const {
  std::vector<std::string> all(tests_.size());
  std::ranges::transform(tests_, all.begin(), &Test::column);
  return all;
}

std::vector<std::size_t> Filter::places() const {
  std::vector<std::size_t> all(tests_.size());
  std::ranges::transform(tests_, all.begin(), &Test::place);
  return all;
}

std::optional<std::string> Filter::locate(Columns const& columns) {
  for (Test& test : tests_) {
    test.place = place_of(columns, test.column);
    if (test.place == Columns::kNone) return test.column;
    if (test.place == columns.time) test.day = columns.day;
    test.is_of_names = test.place == columns.source || test.place == columns.target;
    for (std::size_t i = test.is_of_names ? test.texts.size() : 0; i > 0; --i)
      test.texts.push_back(speller_.spell_key(test.texts[i - 1]));
  }
  return std::nullopt;
}

bool Filter::passes(std::span<std::string_view const> row) const {
  return std::ranges::all_of(tests_, [&](Test const& test) {
    std::string_view const field = test.place < row.size() ? row[test.place] : std::string_view();
    bool const is_of_equality = test.relation == "=" || test.relation == "!=";
    if (is_of_equality && (!test.is_of_dates || test.is_of_names))
      return has_value(test, field) == (test.relation == "=");
    auto const value = !test.is_of_dates       ? as_amount(field, decimal_mark_)
                       : test.day < row.size() ? times_.read(fmt::format("{} {}", row[test.day], field))
                                               : times_.read(field);
    if (!value) return test.relation == "!=";
    bool const is_equal = *value == test.bound || (*value > test.bound && *value < test.bound + test.length);
    if (is_of_equality) return is_equal == (test.relation == "=");
    return is_equal ? test.relation.size() == 2 : (*value < test.bound) == (test.relation[0] == '<');
  });
}

}  // namespace freshet
