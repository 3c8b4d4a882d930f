// Texts with one change on each line, in columns: edge lists, CSV, Zeek logs and KONECT.
#pragma once

#include <span>
#include <string>

#include "io/formats/fields.hpp"
#include "io/formats/plain_lines.hpp"
#include "io/formats/row_reader.hpp"

namespace freshet {

// Takes a dictionary off the line's end, as NetworkX writes an edge's data, and returns it.
std::string_view take_dictionary(std::string_view& line);

class Table : public Format {
 public:
  Table(Reading const& reading, SourceSpec const& spec, RowRules rules = {}, Declared known = {});

  void finish() const override;

 protected:
  [[nodiscard]] Reading const& reading() const { return rows_.reading(); }
  void parse_line(std::string_view line, Piece& piece) override;
  [[nodiscard]] std::string_view row_ending_with(std::string_view line) const override {
    return closed_row_.ends_with(line) ? closed_row_ : line;
  }
  void parse_plain(std::string_view& text, Piece& piece) override;

 private:
  [[nodiscard]] std::optional<PlainShape> plain_shape() const;
  [[nodiscard]] std::optional<PlainColumns> plain_columns() const;
  bool is_row(std::string_view line, Piece& piece);
  bool split(std::string_view line);

  RowReader rows_;
  Sign sign_;
  std::optional<PlainShape> plain_;
  std::optional<PlainColumns> plain_columns_;
  Fields fields_;
  std::string open_row_;  // the lines so far of a row with an open quote
  std::string closed_row_;
};

}  // namespace freshet
