// Turns the fields of a row into changes, for tables and JSON lines.
#pragma once

#include "io/formats/filter.hpp"
#include "io/formats/times.hpp"

namespace freshet {

struct RowRules {
  Columns columns;
  bool semicolons = false;         // between fields, so that a weight may have a decimal comma
  bool decimal_comma = false;      // some weight has one, so a point could separate thousands
  bool both_arcs = false;          // each line gives two changes
  bool minus_one_deletes = false;  // as a weight
  bool weight_is_op = false;       // and 1 inserts, so that no row is an event
};

// Whether it starts with a letter or a digit, and deserves no notice.
bool is_ordinary_name(std::string_view name);

class RowReader {
 public:
  enum class Remark {
    further_column,
    no_weight,
    no_time,
    huge_time,
    unread_time,
    missing_name,
    odd_name,
    real_name,
    directed_row,
    comment,
    no_ends
  };

  // Adds to what is declared. Throws Error if --where names a column that there is not.
  RowReader(SourceSpec spec, RowRules rules, Declared& declared);

  [[nodiscard]] SourceSpec const& spec() const { return spec_; }
  [[nodiscard]] Columns const& columns() const { return rules_.columns; }
  [[nodiscard]] Filter const& filter() const { return filter_; }
  [[nodiscard]] TimeReader const& times() const { return times_; }
  [[nodiscard]] bool reads_times() const {
    return spec_.wants_times || (spec_.takes_times && !columns().time_is_unclear);
  }
  // Whether two names and a whole number mean no more than that.
  [[nodiscard]] bool is_plain() const;

  // `sign` is an op that stood before the row. `line` is for messages. Throws Error for a bad one.
  void add(std::span<std::string_view const> row, std::optional<Op> sign, std::string_view line,
           Piece& piece);
  // Gives that notice, unless it has been given. `about` is the text that it is about.
  void remark(Remark what, Piece& piece, std::string_view about = {});

 private:
  PackedName name_in(std::string_view field, Piece& piece);
  [[nodiscard]] double weight_in(std::string_view field) const;
  double time_in(std::string_view field, Piece& piece);
  [[nodiscard]] double end_of(double start, std::string_view duration) const;

  SourceSpec spec_;
  RowRules rules_;
  Filter filter_;
  TimeReader times_;
  bool is_directed_;
  std::string last_time_field_;  // the next line often has the same
  double last_time_ = kNoTime;
  unsigned remarked_ = 0;  // a bit for each Remark
};

}  // namespace freshet
