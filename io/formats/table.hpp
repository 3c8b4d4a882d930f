// Texts with one change on each line, in columns: edge lists, CSV, Zeek logs and KONECT.
#pragma once

#include <span>
#include <string>

#include "io/formats/columns.hpp"
#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"
#include "io/formats/plain_lines.hpp"

namespace freshet {

enum class Quotes {
  none,
  within_lines,
  across_lines,  // a quoted field may hold line ends
};

struct Layout {
  char separator = kBlanks;
  Columns columns;
  std::string header;  // its line, which is skipped when it comes again
  std::string unset;   // a field that stands for an empty one
  Quotes quotes = Quotes::within_lines;
  bool decimal_comma = false;      // some weight has one, so a point could separate thousands
  bool both_arcs = false;          // each line gives two changes
  bool minus_one_deletes = false;  // as a weight
};

class Table : public Format {
 public:
  Table(SourceSpec spec, Layout layout, Declared known);

  void finish() const override;

 protected:
  void parse_line(std::string_view line, Piece& piece) override;
  void parse_plain(std::string_view& text, Piece& piece) override;

 private:
  enum class Remark { further_column, no_weight, no_time, huge_time, unread_time };

  [[nodiscard]] std::optional<PlainShape> plain_shape() const;
  bool split(std::string_view line);
  void add_row(std::span<std::string_view const> row, Op op, Piece& piece);
  double weight_of(std::string_view field) const;
  [[nodiscard]] bool reads_times() const {
    return spec_.wants_times || (spec_.takes_times && !layout_.columns.time_is_unclear);
  }
  double time_of(std::string_view field, Piece& piece);
  void remark(Remark what, Piece& piece);

  SourceSpec spec_;
  Layout layout_;
  Sign sign_;
  std::optional<PlainShape> plain_;
  Fields fields_;
  std::string open_row_;  // the lines so far of a row with an open quote
  std::string closed_row_;
  std::string last_time_field_;  // the next line often has the same
  double last_time_ = kNoTime;
  unsigned remarked_ = 0;  // a bit for each Remark
};

}  // namespace freshet
