#include "io/formats/table.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <freshet/error.hpp>

namespace freshet {
namespace {

using Quotes = Reading::Quotes;
constexpr std::size_t kNone = Columns::kNone;

// Blanks split `2024-03-01 12:30` in two, and other dates into so many `words`. This makes the field at
// `place` whole again.
void rejoin_date(std::vector<std::string_view>& fields, std::size_t place, std::size_t words) {
  if (place + std::max<std::size_t>(words, 2) > fields.size() || words == 1) return;
  if (words == 0) {
    if (fields[place].size() < 8 || as_number(fields[place])) return;
    if (fields[place].find(':') != std::string_view::npos || fields[place + 1].find(':') > 2) return;
    words = 2;
  }
  auto const first = fields.begin() + static_cast<std::ptrdiff_t>(place);
  *first = {first->begin(), fields[place + words - 1].end()};
  fields.erase(first + 1, first + static_cast<std::ptrdiff_t>(words));
}

// As in {'weight': 2.5} or {'weight': np.float64(2.5)}.
std::string_view weight_in_dictionary(std::string_view dictionary) {
  std::size_t const key = std::min(dictionary.find("'weight':"), dictionary.find("\"weight\":"));
  if (key == std::string_view::npos) return "1";
  std::string_view value = dictionary.substr(dictionary.find(':', key) + 1);
  value = value.substr(0, value.find_first_of(",})"));
  value.remove_prefix(value.find_last_of(" (") + 1);
  return value;
}

// As a spreadsheet has at its end, with a word in place of the names.
bool is_row_of_totals(std::span<std::string_view const> row, Columns const& columns) {
  auto const has = [&](std::size_t place) { return place < row.size() && !row[place].empty(); };
  return !(has(columns.source) && has(columns.target)) &&
         std::ranges::any_of(row, [](std::string_view field) {
           return is_among(
               " total totals grandtotal subtotal sum summe gesamt gesamtergebnis totale totaal suma somme ",
               field);
         });
}

Sign sign_of(Reading const& reading) {
  if (reading.columns.op == 0) return Sign::always;
  return reading.columns.op == kNone && (reading.header.empty() || reading.separator == kBlanks)
             ? Sign::optional
             : Sign::never;
}

}  // namespace

std::string_view take_dictionary(std::string_view& line) {
  std::size_t const start = line.find('{');
  std::size_t const end = line.find_last_not_of(" \t\"");
  if (start == std::string_view::npos || start < 2 || line[end] != '}') return {};
  std::string_view const dictionary = line.substr(start, end + 1 - start);
  bool const is_one = dictionary.size() == 2 || dictionary[1] == '\'' || dictionary[1] == '"';
  std::size_t const before = line.find_last_not_of(" \t,;\"", start - 1) + 1;
  if (!is_one || before == start) return {};
  line = line.substr(0, before);
  return dictionary;
}

std::unique_ptr<Format> open_table(Reading const& reading, Head& head) {
  for (std::uint64_t row = 0; row < reading.skipped_rows; ++row) head.take_content(reading.comments);
  return std::make_unique<Table>(reading, head.spec);
}

Table::Table(Reading const& reading, SourceSpec const& spec, RowRules rules, Declared known)
    : spec_(spec), rules_(rules) {
  follow(reading);
  declared = std::move(known);
  if (!declared.directed) declared.directed = rows_->declared_direction();
  declared.divisible = reading.quotes != Quotes::across_lines && !reading.has_linked_times() &&
                       !(reading.is_live && !reading.header.empty());
}

void Table::follow(Reading const& reading) {
  rows_ = std::make_unique<RowReader>(reading, spec_, rules_);
  header_words_ = HeaderWords(reading.columns.names);
  sign_ = sign_of(reading);
  plain_ = plain_shape();
  plain_columns_ = plain_columns();
}

void Table::follow_later_header(Reading const& reading) {
  follow(reading);
  has_later_header_ = true;
}

// Where exports were joined. A file is shared out among parsers that do not see each other's lines, so there
// its columns must stay where they are.
bool Table::is_later_header(std::string_view line) {
  Columns const& columns = rows_->columns();
  std::span<std::string_view const> const fields = fields_.all;
  if (columns.names.empty() || reading().has_one_header ||
      (fields.size() == columns.count && std::max(columns.source, columns.target) < fields.size() &&
       !header_words_.may_have(fields[columns.source]) && !header_words_.may_have(fields[columns.target])))
    return false;
  if (std::ranges::equal(fields, columns.names, {}, bare_name, bare_name)) return true;
  if (std::ranges::any_of(fields, [](std::string_view field) { return as_number(field).has_value(); }))
    return false;
  ColumnChoice const choice(spec_);
  Reading later = reading();
  if (choice.in_order() || choice.numbers_as_list() || !choice.match(fields, later)) return false;
  if (!reading().is_live) {
    throw FatalLine(fmt::format(
        "{} is another header; give each part as a --stream of its own, or if it is an edge, list the "
        "columns, as in {} src,dst",
        shown(line), columns_option(spec_)));
  }
  later.header = line;
  if (later.columns.op == kNone && columns.op != kNone)
    later.columns.op = place_of(later.columns, columns.names[columns.op]);
  follow_later_header(later);
  return true;
}

void Table::finish() const {
  if (!open_row_.empty()) throw Error(fmt::format("the file ends inside the quotes of {}", shown(open_row_)));
}

// The lines of this table that the fast path reads as parse_line would.
std::optional<PlainShape> Table::plain_shape() const {
  Columns const& columns = rows_->columns();
  std::size_t const first = sign_ == Sign::always ? 1 : 0;
  std::size_t const third = first + 2;
  if (columns.source != first || columns.target != first + 1 || columns.count > third + 1)
    return std::nullopt;
  if (reading().comments.find_first_of("0123456789+-") != std::string::npos) return std::nullopt;
  if (columns.op == third || !columns.possible_ops.empty() || !rows_->is_plain() ||
      reading().has_dictionaries || reading().separator == kQuotedBlanks)
    return std::nullopt;
  PlainShape shape{reading().separator,
                   sign_,
                   columns.count > third ? Third::ignored : Third::refused,
                   {rows_->times().unit(), reading().latest_time}};
  if (columns.weight == third) shape.third = Third::weight;
  if (columns.time == third && !rows_->reads_times()) return std::nullopt;
  if (columns.time == third) shape.third = Third::time;
  return shape;
}

std::optional<PlainColumns> Table::plain_columns() const {
  using enum PlainColumns::Role;
  Columns const& columns = rows_->columns();
  if (!rows_->is_plain() || reading().has_dictionaries || reading().separator == kQuotedBlanks)
    return std::nullopt;
  if (!reading().unset.empty() &&
      (columns.op != kNone || sign_ != Sign::never || is_ordinary_name(reading().unset)))
    return std::nullopt;
  PlainColumns plain{reading().separator,
                     sign_ == Sign::optional,
                     std::vector(columns.count, skipped),
                     reading().header,
                     reading().comments,
                     columns.time != kNone && !rules_.weight_is_op,
                     reading().decimal_mark == ',',
                     {rows_->times().unit(), reading().latest_time},
                     rows_->speller(),
                     header_words_};
  for (std::size_t const place : columns.possible_ops) plain.roles.at(place) = possible_op;
  for (auto const& [place, role] : {std::pair(columns.source, source), std::pair(columns.target, target),
                                    std::pair(columns.op, op), std::pair(columns.weight, weight),
                                    std::pair(columns.time, rows_->reads_times() ? time : skipped_number)}) {
    if (place == kNone) continue;
    if (place >= columns.count || plain.roles[place] != skipped) return std::nullopt;
    plain.roles[place] = role;
  }
  if (reading().separator != kBlanks) std::ranges::replace(plain.roles, skipped_number, skipped);
  if (reading().time_zone.empty()) plain.dates = &rows_->times();
  return plain;
}

void Table::parse_plain(std::string_view& text, Piece& piece) {
  if (!open_row_.empty()) return;
  std::size_t const before = piece.block.changes.size();
  if (plain_) take_plain_lines(text, *plain_, piece.block);
  if (plain_columns_) take_plain_rows(text, *plain_columns_, piece.block);
  if (rows_->wants_lines()) {
    piece.change_lines.resize(piece.block.changes.size());
    std::iota(piece.change_lines.begin() + static_cast<std::ptrdiff_t>(before), piece.change_lines.end(),
              static_cast<std::uint32_t>(piece.lines + 1));
  }
  piece.lines += piece.block.changes.size() - before;
  piece.records += piece.block.changes.size() - before;
}

// False if the row goes on in the next line.
bool Table::split(std::string_view line) {
  if (open_row_.empty()) {
    if (fields_.split(line, reading().separator, reading().quotes != Quotes::none)) return true;
    // A feed's next lines must not wait for the end of a field that could not hold them.
    Columns const& columns = rows_->columns();
    std::array const used{columns.source, columns.target, columns.op, columns.weight, columns.time};
    if (reading().quotes != Quotes::across_lines ||
        (reading().is_live && std::ranges::count(used, fields_.all.size()) > 0))
      throw Error(fmt::format("a quote is not closed in {}", shown(line)));
    open_row_ = line;
    return false;
  }
  (open_row_ += '\n') += line;
  if (open_row_.size() > kLongestLine) {
    closed_row_ = std::exchange(open_row_, {});
    throw Error(fmt::format("a quote is not closed within {} bytes of {}", kLongestLine, shown(closed_row_)));
  }
  if (std::ranges::count(line, '"') % 2 == 0) return false;
  closed_row_ = std::exchange(open_row_, {});
  return split(closed_row_);
}

bool Table::is_row(std::string_view line, Piece& piece) {
  if (line == reading().header) return false;
  if (is_content(line, reading().comments)) return true;
  if (!is_content(line, "")) return false;
  bool const is_like_row = reading().width > 0 && line.size() > 1 &&
                           is_content(line.substr(1, 1), reading().comments) &&
                           fields_.split(line, reading().separator) && fields_.all.size() == reading().width;
  if (is_like_row && reading().has_marked_rows) return true;
  if (is_like_row && reading().skipped_rows > 0 && reading().separator != kBlanks &&
      fields_.all[0].find(' ') == std::string_view::npos) {
    throw Error(fmt::format(
        "{} may be a comment or a row; give --comments none if it is a row, and otherwise --comments '#%'",
        shown(line)));
  }
  if (is_like_row) rows_->remark(RowReader::Remark::comment, piece, line);
  ++piece.comments;
  return false;
}

void Table::parse_line(std::string_view line, Piece& piece) {
  closed_row_.clear();
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);  // where files were joined
  if (open_row_.empty() && !is_row(line, piece)) return;
  if (open_row_.empty()) ++piece.records;
  std::string_view ends = line;
  std::string_view const dictionary = reading().has_dictionaries ? take_dictionary(ends) : std::string_view();
  if (!split(ends)) return;
  auto& fields = fields_.all;
  if (std::ranges::all_of(fields, &std::string_view::empty) || is_later_header(line)) return;
  Columns const& columns = rows_->columns();
  if (reading().has_dictionaries && fields.size() == 2) fields.push_back(weight_in_dictionary(dictionary));
  if (!reading().unset.empty()) std::ranges::replace(fields, reading().unset, std::string_view());
  // Each line of a summary is known by itself, since another rank may have had the one before.
  auto const starts_line = [&](std::string const& start) { return line.starts_with(start); };
  if (!reading().summary.empty() && fields.size() != columns.count &&
      (std::ranges::any_of(reading().summary, starts_line) ||
       std::ranges::all_of(fields, [](auto field) { return as_number(field).has_value(); })))
    return void(++piece.comments);
  std::size_t const signs = sign_ == Sign::optional && (fields[0] == "+" || fields[0] == "-") ? 1 : 0;
  if (reading().separator == kBlanks) rejoin_date(fields, signs + columns.time, rows_->times().words());
  std::span const row = std::span(fields).subspan(signs);
  if (is_row_of_totals(row, columns)) return void(++piece.comments);
  std::size_t const needed =
      1 + std::max({columns.source, columns.target, columns.op == kNone ? 0 : columns.op});
  if (row.size() < needed && rows_->filter().passes(row))
    throw Error(fmt::format("{} has {} of the {} fields that a change needs", shown(line), fields.size(),
                            signs + needed));
  if (plain_ && (plain_->third == Third::refused || plain_->third == Third::ignored)) {
    // The next lines will most likely have as many fields as this one.
    plain_->third =
        row.size() <= columns.target + 1 || row[columns.target + 1].empty() ? Third::refused : Third::ignored;
  }
  rows_->add(row, signs > 0 ? as_op(fields[0]) : std::nullopt, line, piece);
}

}  // namespace freshet
