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
    undone |= (op == Op::remove && inserted.contains({row[1], row[2]})) ||
              (row[0].size() > 2 && op == Op::insert) || row[0] == "+1";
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

bool Sample::all_in(std::size_t column, FunctionRef<bool(std::string const&)> fits) const {
  return !rows_.empty() &&
         std::ranges::all_of(rows_, [&](Row const& row) { return column < row.size() && fits(row[column]); });
}

Sample::Matrix Sample::is_matrix(bool whole) const {
  if (rows_.size() < 2 || first_signed_ != SIZE_MAX) return Matrix::no;
  auto const has_numbers = [](Row const& row, std::size_t from) {
    return row.size() > from &&
           std::all_of(row.begin() + static_cast<std::ptrdiff_t>(from), row.end(),
                       [](auto const& field) { return field.empty() || as_number(field); });
  };
  Row const& top = rows_[0];
  std::size_t const width = rows_[1].size();
  std::size_t const side = width - 1;
  // With or without a cell in the corner.
  bool is_named = width > 2 && (top.size() == width || top.size() == side) &&
                  (whole ? rows_.size() == width : rows_.size() <= width && side >= kManyRows);
  for (std::size_t i = 1; is_named && i < rows_.size(); ++i)
    is_named = has_numbers(rows_[i], 1) && rows_[i][0] == top[top.size() - side + i - 1];
  if (is_named) return side > 2 || top[0].empty() ? Matrix::yes : Matrix::perhaps;

  if (width < 3 || widths() > 1 ||
      (whole ? rows_.size() != width : rows_.size() > width || width < kManyRows))
    return Matrix::no;
  bool has_empty_diagonal = true;
  bool is_binary = true;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (!has_numbers(rows_[i], 0)) return Matrix::no;
    has_empty_diagonal &= as_number(rows_[i][i]) == 0;
    is_binary &= std::ranges::all_of(
        rows_[i], [](auto const& field) { return as_number(field) == 0 || as_number(field) == 1; });
  }
  return !has_empty_diagonal && !is_binary ? Matrix::no : width > 3 ? Matrix::yes : Matrix::perhaps;
}

bool Sample::starts_with_counts(bool whole) const {
  if (rows_.size() < 3 || first_signed_ != SIZE_MAX || rows_[0].size() < 2 || rows_[0].size() > 3)
    return false;
  Row const& first = rows_[0];
  auto const vertices = as_count(first[0]);
  auto const edges = as_count(first.size() == 3 && first[0] == first[1] ? first[2] : first[1]);
  auto const is_edge = [&](Row const& row) {
    return row.size() >= 2 && as_count(row[0]) && as_count(row[1]) &&
           std::max(as_count(row[0]), as_count(row[1])) <= vertices;
  };
  return edges &&
         (whole ? *edges == rows_.size() - 1
                : rows_.size() > kManyRows && *edges >= rows_.size() && edges > vertices) &&
         std::all_of(rows_.begin() + 1, rows_.end(), is_edge);
}

bool Sample::is_numbered() const {
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i].empty() || as_count(rows_[i][0]) != i + 1) return false;
  }
  return rows_.size() > 1;
}

bool Sample::starts_with_column_numbers() const {
  if (rows_.size() < 2 || rows_[0].size() < 2 || first_signed_ != SIZE_MAX) return false;
  std::size_t const from = rows_[0][0].empty() ? 1 : 0;
  if (rows_[0].size() > from + 1 && rows_[0][from] == "V1" && rows_[0][from + 1] == "V2") {
    auto const has_them = [](Row const& row) {
      return std::ranges::any_of(
          row, [](auto& field) { return field.starts_with('V') && as_count(field.substr(1)); });
    };
    return std::none_of(rows_.begin() + 1, rows_.end(), has_them);
  }
  for (std::size_t i = from; i < rows_[0].size(); ++i) {
    if (as_count(rows_[0][i]) != i - from) return false;
  }
  auto const has_text = [](Row const& row) {
    return row.size() > 1 && !as_number(row[0]) && !as_number(row[1]);
  };
  return from == 1 ? rows_[0].size() > 2 : std::all_of(rows_.begin() + 1, rows_.end(), has_text);
}

std::optional<int> Sample::first_names_that_recur() const {
  std::multiset<std::string_view> names;
  for (Row const& row : rows_) {
    if (row.size() < 2) return std::nullopt;
    names.insert({row[0], row[1]});
  }
  auto const recurs = [&](std::string const& name) {
    return std::next(names.lower_bound(name)) != names.upper_bound(name);
  };
  auto const recurring = [&](Row const& row) { return (recurs(row[0]) ? 1 : 0) + (recurs(row[1]) ? 1 : 0); };
  if (rows_.size() < 3 || !std::all_of(rows_.begin() + 1, rows_.end(), recurring)) return std::nullopt;
  return recurring(rows_[0]);
}

}  // namespace freshet
