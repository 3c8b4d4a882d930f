// Zeek's tab-separated logs, whose `#fields` line names the columns.
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/judge_rows.hpp"
#include "io/formats/sample.hpp"
#include "io/formats/table.hpp"
#include "io/transport/lines.hpp"

namespace freshet {
namespace {

constexpr std::string_view kFields = "#fields";

// False if the line lacks a column.
bool take_fields(std::string_view line, SourceSpec const& spec, Reading& reading) {
  reading.separator = line.find('\t') == std::string_view::npos ? kBlanks : '\t';
  reading.header = line;
  Fields fields;
  fields.split(line, reading.separator, false);
  ColumnChoice const choice(spec);
  if (choice.in_order()) {
    reading.columns = *choice.in_order();
    reading.columns.names = {fields.all.begin() + 1, fields.all.end()};
  } else if (!choice.match(std::span(fields.all).subspan(1), reading)) {
    return false;
  }
  if (!choice.names("op") && !choice.in_order() && reading.is_known_log) reading.columns.op = Columns::kNone;
  reading.unset = "-";
  reading.says_directed = true;
  return true;
}

class Zeek final : public Table {
 public:
  // Each `#fields` line holds for the rows after it, so one parser must get them all if they may differ.
  Zeek(Reading const& reading, SourceSpec const& spec) : Table(reading, spec) {
    declared.divisible &= reading.plain_bytes > 0;
  }

 private:
  void parse_line(std::string_view line, Piece& piece) override {
    if (!line.starts_with(kFields) || line == reading().header) return Table::parse_line(line, piece);
    Reading later = reading();
    if (!take_fields(line, spec(), later))
      throw FatalLine("this #fields line lacks a source or a target; it starts another kind of log");
    follow_later_header(later);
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
  reading.quotes = Reading::Quotes::none;
  if (!take_fields(*line, head.spec, reading)) {
    throw Error(fmt::format("#fields lacks a column; name two that it has with `{} src=NAME,dst=NAME`",
                            columns_option(head.spec)));
  }
  std::vector<std::string_view> const lines = first_lines(head, reading.comments);
  if (lines.empty() && !head.whole) return std::nullopt;
  Sample const sample(lines, reading.separator);
  return settle_rows(std::move(reading), head, sample.rows());
}

bool has_other_zeek_fields(File const& file, std::uint64_t from, std::string_view header) {
  constexpr std::size_t kBlock = 1 << 18;
  std::string block;
  for (; from < file.size(); from += kBlock) {
    block.resize(std::min<std::uint64_t>(kBlock + header.size() + 1, file.size() - from));
    file.read_at(from, block);
    for (std::size_t at = 0; (at = block.find(kFields, at)) < kBlock; ++at) {
      if (std::string_view rest = std::string_view(block).substr(at); take_line(rest) != header) return true;
    }
  }
  return false;
}

std::unique_ptr<Format> open_zeek(Reading const& reading, Head& head) {
  return std::make_unique<Zeek>(reading, head.spec);
}

}  // namespace freshet
