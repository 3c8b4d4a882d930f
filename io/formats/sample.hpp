// The first rows of a table without a known header, and what their shape gives away.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

 private:
  std::vector<Row> rows_;
  std::size_t first_signed_ = SIZE_MAX;  // row
};

}  // namespace freshet
