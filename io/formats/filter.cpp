#include "io/formats/filter.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"

namespace freshet {

Filter::Filter(std::vector<std::string> const& tests) {
  for (std::string const& text : tests) {
    std::size_t const at = std::min(text.find_first_of("=!<>"), text.size());
    std::size_t const end =
        std::min(text.size(), at + (text.compare(std::min(at + 1, text.size()), 1, "=") == 0 ? 2 : 1));
    Test test{boost::trim_copy(text.substr(0, at)), text.substr(at, end - at),
              boost::trim_copy(text.substr(end))};
    if (test.relation == "==") test.relation = "=";
    bool const of_numbers = test.relation.starts_with('<') || test.relation.starts_with('>');
    if (test.column.empty() || test.relation.empty() || test.relation == "!" ||
        (of_numbers && !as_number(test.text))) {
      throw UsageError(fmt::format(
          "--where: {} is none of COLUMN=TEXT, COLUMN!=TEXT, and <, <=, > or >= with a number", shown(text)));
    }
    test.number = as_number(test.text).value_or(0);
    tests_.push_back(std::move(test));
  }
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
  }
  return std::nullopt;
}

bool Filter::passes(std::span<std::string_view const> row) const {
  return std::ranges::all_of(tests_, [&](Test const& test) {
    std::string_view const field = test.place < row.size() ? row[test.place] : std::string_view();
    if (test.relation == "=" || test.relation == "!=") return (field == test.text) == (test.relation == "=");
    auto const number = as_number(field);
    if (!number) return false;
    return *number == test.number ? test.relation.size() == 2
                                  : (*number < test.number) == (test.relation[0] == '<');
  });
}

}  // namespace freshet
