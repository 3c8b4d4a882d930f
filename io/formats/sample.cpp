#include "io/formats/sample.hpp"

#include <algorithm>
#include <set>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

constexpr std::size_t kManyRows = 16;  // too many to share a pattern by chance

}  // namespace

char commonest_separator(std::span<std::string_view const> lines) {
  Fields fields;
  for (char const separator : {'\t', ';', ',', '|'}) {
    auto const split = std::ranges::count_if(lines, [&](std::string_view line) {
      fields.split(line, separator);
      return fields.all.size() > 1;
    });
    if (2 * split > std::ssize(lines)) return separator;
  }
  return kBlanks;
}

bool is_numeric(std::string_view word) {
  std::size_t const first = word.find_first_not_of("+-.");
  return first < word.size() && word[first] >= '0' && word[first] <= '9';
}

Sample::Sample(std::span<std::string_view const> lines, char separator) {
  Fields fields;
  for (std::string_view const line : lines) {
    fields.split(line, separator);
    std::span<std::string_view> row = fields.all;
    while (!row.empty() && row.back().empty()) row = row.first(row.size() - 1);
    if (!row.empty() && (row[0] == "+" || row[0] == "-")) {
      first_signed_ = std::min(first_signed_, rows_.size());
      row = row.subspan(1);
    }
    rows_.emplace_back(row.begin(), row.end());
  }
}

std::size_t Sample::widths() const {
  std::set<std::size_t> seen;
  for (Row const& row : rows_) seen.insert(row.size());
  return seen.size();
}

bool Sample::starts_with_heading() const {
  if (rows_.size() < 2 || rows_[0].size() < 2 || first_signed_ == 0) return false;
  Row const& first = rows_[0];
  auto const numeric_below = [&](std::size_t column) {
    return std::all_of(rows_.begin() + 1, rows_.end(),
                       [&](Row const& row) { return column < row.size() && is_numeric(row[column]); });
  };
  bool const numeric_names = numeric_below(0) && numeric_below(1);
  if (std::ranges::any_of(first, is_numeric)) {
    return numeric_names && rows_.size() > kManyRows &&
           !is_numeric(first[0]);  // a title such as `Calls 2024`
  }
  for (std::size_t column = 2; column < first.size(); ++column) {
    if (numeric_below(column)) return true;
  }
  return numeric_names;
}

bool Sample::may_start_with_ops() const {
  if (first_signed_ != SIZE_MAX) return false;
  std::set<std::pair<std::string_view, std::string_view>> inserted;
  bool undone = false;
  for (Row const& row : rows_) {
    auto const op = row.size() < 3 ? std::nullopt : as_op(row[0]);
    if (!op) return false;
    if (op == Op::insert) inserted.emplace(row[1], row[2]);
    undone |= (op == Op::remove && inserted.contains({row[1], row[2]})) || row[0] == "add" || row[0] == "+1";
  }
  return undone || (rows_.size() >= kManyRows && !inserted.empty());
}

bool Sample::all_counts() const {
  return first_signed_ == SIZE_MAX && std::ranges::all_of(rows_, [](Row const& row) {
           return !row.empty() &&
                  std::ranges::all_of(row, [](auto& field) { return as_count(field).has_value(); });
         });
}

bool Sample::lists_neighbours(bool whole) const {
  std::set<std::string_view> firsts;
  for (Row const& row : rows_) {
    if (row.empty() || !firsts.insert(row[0]).second) return false;
  }
  std::ptrdiff_t majority = 0;
  for (Row const& row : rows_) {
    for (std::string const& field : std::span(row).subspan(1)) majority += firsts.contains(field) ? 1 : -1;
  }
  return !whole || majority > 0;
}

}  // namespace freshet
