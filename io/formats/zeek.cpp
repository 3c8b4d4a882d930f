// Zeek's tab-separated logs, whose `#fields` line names the columns.
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/judge_rows.hpp"
#include "io/formats/table.hpp"

namespace freshet {
namespace {

constexpr std::string_view kFields = "#fields";

class Zeek final : public Table {
 public:
  using Table::Table;

 private:
  void parse_line(std::string_view line, Piece& piece) override {
    if (line.starts_with(kFields) && line != reading().header) {
      throw Error("#fields differs from the first one; give each log as a --stream of its own");
    }
    Table::parse_line(line, piece);
  }
};

}  // namespace

std::optional<Reading> judge_zeek(Head& head) {
  auto line = head.take_content("");
  while (line && line->starts_with('#') && !line->starts_with(kFields)) line = head.take_content("");
  if (!line) return std::nullopt;
  if (!line->starts_with(kFields)) throw Error("a Zeek log needs a #fields line before its data");

  Reading reading = head.spec.given;
  reading.comments = "#%";
  reading.separator = line->find('\t') == std::string_view::npos ? kBlanks : '\t';
  reading.quotes = Reading::Quotes::none;
  reading.header = *line;
  Fields fields;
  fields.split(*line, reading.separator, false);
  ColumnChoice const choice(head.spec);
  if (choice.in_order()) {
    reading.columns = *choice.in_order();
    reading.columns.names = {fields.all.begin() + 1, fields.all.end()};
  } else if (!choice.match(std::span(fields.all).subspan(1), reading)) {
    throw Error(fmt::format("#fields lacks a column; name two that it has with `{} src=NAME,dst=NAME`",
                            columns_option(head.spec)));
  }
  reading.unset = "-";
  return settle_rows(std::move(reading), head, {});
}

std::unique_ptr<Format> open_zeek(Reading const& reading, Head& head) {
  return std::make_unique<Zeek>(reading, head.spec);
}

}  // namespace freshet
