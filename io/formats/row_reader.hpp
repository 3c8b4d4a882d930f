// Turns the fields of a row into changes, for tables and JSON lines.
#pragma once

#include "io/formats/filter.hpp"
#include "io/formats/times.hpp"

namespace freshet {

// What KONECT's banner says of its rows.
struct RowRules {
  bool both_arcs = false;          // each line gives two changes
  bool minus_one_deletes = false;  // as a weight
  bool weight_is_op = false;       // and 1 inserts, so that no row is an event
};

// Whether it starts with a letter or a digit, and is neither a missing value nor a number with a point.
bool is_ordinary_name(std::string_view name);

class RowReader {
 public:
  enum class Remark {
    further_column,
    no_weight,
    no_time,
    unread_time,
    odd_name,
    directed_row,
    comment,
    no_ends
  };

  RowReader(Reading reading, SourceSpec const& spec, RowRules rules = {});

  [[nodiscard]] Reading const& reading() const { return reading_; }
  [[nodiscard]] Columns const& columns() const { return reading_.columns; }
  // Whether each piece is to have its `change_lines`.
  [[nodiscard]] bool wants_lines() const { return wants_lines_; }
  // What the header or the first rows have said.
  [[nodiscard]] std::optional<bool> declared_direction() const {
    return columns().direction != Columns::kNone || reading_.says_directed
               ? std::optional(reading_.says_directed)
               : std::nullopt;
  }
  [[nodiscard]] Speller const& speller() const { return speller_; }
  [[nodiscard]] Filter const& filter() const { return filter_; }
  [[nodiscard]] TimeReader const& times() const { return times_; }
  [[nodiscard]] bool reads_times() const { return !columns().time_is_unclear; }
  // Whether two names and a whole number mean no more than that.
  [[nodiscard]] bool is_plain() const;

  // `sign` is an op that stood before the row. `line` is for messages. Throws Error for a bad one.
  void add(std::span<std::string_view const> row, std::optional<Op> sign, std::string_view line,
           Piece& piece);
  // Gives that notice, unless it has been given. `about` is the text that it is about.
  void remark(Remark what, Piece& piece, std::string_view about = {});

 private:
  bool is_other_event(std::span<std::string_view const> row, Piece& piece);
  void check_possible_ops(std::span<std::string_view const> row) const;
  PackedName name_in(std::string_view field, std::string_view set, std::string_view line, Piece& piece);
  double time_in(std::string_view field, Piece& piece);
  [[nodiscard]] double end_of(double start, std::string_view duration) const;

  Reading reading_;
  SourceSpec const& spec_;
  bool wants_lines_ = spec_.wants_lines();
  RowRules rules_;
  Filter filter_;
  TimeReader times_;
  Speller speller_;
  std::array<std::string, 2> sets_{"src", "dst"};  // under --names two-sets
  std::string spelled_;
  bool is_directed_;
  std::string last_time_field_;  // the next line often has the same
  double last_time_ = kNoTime;
  double last_untied_ = kNoTime;  // the same, before a tie was split
  unsigned remarked_ = 0;         // a bit for each Remark
};

}  // namespace freshet
