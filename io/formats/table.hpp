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
  [[nodiscard]] Reading const* later_reading() const override {
    return has_later_header_ ? &reading() : nullptr;
  }

 protected:
  [[nodiscard]] Reading const& reading() const { return rows_->reading(); }
  [[nodiscard]] SourceSpec const& spec() const { return spec_; }
  // From the next line on. Only a parser that gets all lines may.
  void follow_later_header(Reading const& reading);
  void parse_line(std::string_view line, Piece& piece) override;
  [[nodiscard]] std::string_view row_ending_with(std::string_view line) const override {
    return closed_row_.ends_with(line) ? closed_row_ : line;
  }
  void parse_plain(std::string_view& text, Piece& piece) override;

 private:
  [[nodiscard]] std::optional<PlainShape> plain_shape() const;
  [[nodiscard]] std::optional<PlainColumns> plain_columns() const;
  void follow(Reading const& reading);
  bool is_later_header(std::string_view line);
  bool is_row(std::string_view line, Piece& piece);
  bool split(std::string_view line);

  SourceSpec const& spec_;
  RowRules rules_;
  std::unique_ptr<RowReader> rows_;
  HeaderWords header_words_;
  bool has_later_header_ = false;
  Sign sign_ = Sign::never;
  std::optional<PlainShape> plain_;
  std::optional<PlainColumns> plain_columns_;
  Fields fields_;
  std::string open_row_;  // the lines so far of a row with an open quote
  std::string closed_row_;
};

}  // namespace freshet
