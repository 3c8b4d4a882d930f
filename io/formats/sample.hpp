// The first rows of a table without a known header, and what their shape gives away.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/function_ref.hpp>

namespace freshet {

// The separator other than blanks that splits most of `lines`, or else kBlanks.
char commonest_separator(std::span<std::string_view const> lines);

// Whether the word starts as numbers, addresses and dates do.
bool is_numeric(std::string_view word);

class Sample {
 public:
  using Row = std::vector<std::string>;  // without a leading `+` or `-`, and without empty fields at the end

  Sample(std::span<std::string_view const> lines, char separator);

  [[nodiscard]] std::vector<Row> const& rows() const { return rows_; }
  // How many different numbers of fields the rows have.
  [[nodiscard]] std::size_t widths() const;

  // The first row has words where all others have numbers.
  [[nodiscard]] bool starts_with_heading() const;
  // The rows read well as `op src dst`, as `1 5 6` and `0 5 6` do.
  [[nodiscard]] bool may_start_with_ops() const;
  // All fields are whole numbers, and no row has a sign.
  [[nodiscard]] bool all_counts() const;
  // No two rows start with the same vertex. If `whole`, most other fields start a row too.
  [[nodiscard]] bool lists_neighbours(bool whole) const;
  // A square of numbers, or the first rows of one, with or without names along two sides.
  enum class Matrix { no, perhaps, yes };
  [[nodiscard]] Matrix is_matrix(bool whole) const;
  // The first row may give the numbers of vertices and of edges.
  [[nodiscard]] bool starts_with_counts(bool whole) const;
  // The first row numbers the columns, as pandas and R do those without names, perhaps behind an empty field.
  [[nodiscard]] bool starts_with_column_numbers() const;
  // How many of the first row's two names come again. Nothing unless every other row shares a name with some
  // row.
  [[nodiscard]] std::optional<int> first_names_that_recur() const;
  // The first column counts the rows.
  [[nodiscard]] bool is_numbered() const;
  // Whether every row has a field there that fits.
  [[nodiscard]] bool all_in(std::size_t column, FunctionRef<bool(std::string const&)> fits) const;

 private:
  std::vector<Row> rows_;
  std::size_t first_signed_ = SIZE_MAX;  // row
};

}  // namespace freshet
