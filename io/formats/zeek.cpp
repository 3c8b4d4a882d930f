// Zeek's tab-separated logs, whose `#fields` line names the columns.
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/table.hpp"

namespace freshet {
namespace {

constexpr std::string_view kFields = "#fields";

class Zeek final : public Table {
 public:
  Zeek(SourceSpec const& spec, Layout const& layout) : Table(spec, layout, {}), fields_line_(layout.header) {}

 private:
  void parse_line(std::string_view line, Piece& piece) override {
    if (line.starts_with(kFields) && line != fields_line_) {
      throw Error("#fields differs from the first one; give each log as a --stream of its own");
    }
    Table::parse_line(line, piece);
  }

  std::string fields_line_;
};

}  // namespace

std::unique_ptr<Format> read_zeek(Head& head) {
  auto line = head.take_content("");
  while (line && line->starts_with('#') && !line->starts_with(kFields)) line = head.take_content("");
  if (!line) return nullptr;
  if (!line->starts_with(kFields)) throw Error("a Zeek log needs a #fields line before its data");

  char const separator = line->find('\t') == std::string_view::npos ? kBlanks : '\t';
  Fields fields;
  fields.split(*line, separator, false);
  ColumnChoice const choice(head.spec);
  auto columns = choice.in_order() ? choice.in_order() : choice.match(std::span(fields.all).subspan(1));
  if (!columns) {
    throw Error(fmt::format("#fields lacks a column; name two that it has with `{} src=NAME,dst=NAME`",
                            columns_option(head.spec)));
  }
  columns->unset = "-";
  if (columns->names.empty()) columns->names = {fields.all.begin() + 1, fields.all.end()};
  return std::make_unique<Zeek>(
      head.spec,
      Layout{
          .separator = separator, .rows = {*columns}, .header = std::string(*line), .quotes = Quotes::none});
}

}  // namespace freshet
