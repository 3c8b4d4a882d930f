#include "io/formats/row_reader.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

// Logs of changes abbreviate insert, update, create and read, which would be too little to tell a column by.
Op parse_op(std::string_view field) {
  if (auto const op = as_op(field)) return *op;
  if (field.size() == 1 && std::string_view("iIuUcC").find(field) != std::string_view::npos)
    return Op::insert;
  throw Error(
      fmt::format("the op {} is none of +, add, insert, 1 and -, remove, delete, 0, -1; --columns gives "
                  "columns their roles",
                  shown(field)));
}

bool stands_for_nothing(std::string_view name) {
  static constexpr std::array<std::string_view, 15> kWords{"NA",  "N/A", "n/a",    "#N/A",   "<NA>",
                                                           "NaN", "nan", "NULL",   "null",   "None",
                                                           "\\N", "NaT", "(null)", "<null>", "<nil>"};
  return name.size() <= 6 &&
         (name.front() == 'N' || name.front() == 'n' || name.front() == '\\' || name.front() < 'A') &&
         std::ranges::find(kWords, name) != kWords.end();
}

// As `->`, `?` and `-----` are, and the halves of `(1, 2)`.
bool is_punctuation(std::string_view name) {
  if (std::isalnum(static_cast<unsigned char>(name.front())) != 0) return false;
  bool const opens = std::string_view("([{").find(name.front()) != std::string_view::npos;
  return name.find_first_not_of("-+=<>|:?.*#_") == std::string_view::npos ||
         (opens && name.find_first_of(")]}") == std::string_view::npos);
}

bool is_rounded_number(std::string_view name) {
  if (name.size() < 3 || name.front() < '0' || name.front() > '9') return false;
  std::size_t const mark = name.find_first_not_of("0123456789");
  if (mark == std::string_view::npos || (name[mark] != '.' && name[mark] != ',')) return false;
  return name.find_first_not_of('0', mark + 1) == std::string_view::npos ||
         (name.find('+') != std::string_view::npos && as_number(name));
}

}  // namespace

bool is_ordinary_name(std::string_view name) {
  char const first = name.front();
  if (first >= '0' && first <= '9') return !is_rounded_number(name);
  return (first | ' ') >= 'a' && (first | ' ') <= 'z' && !stands_for_nothing(name);
}

RowReader::RowReader(Reading reading, SourceSpec const& spec, RowRules rules)
    : reading_(std::move(reading)),
      spec_(spec),
      rules_(rules),
      filter_(reading_.where),
      times_(reading_),
      is_directed_(spec_.directed.value_or(reading_.has_directed_rows)) {
  filter_.locate(columns());
}

bool RowReader::is_plain() const {
  return filter_.is_empty() && times_.is_plain() && !rules_.both_arcs && columns().day == Columns::kNone &&
         columns().duration == Columns::kNone && columns().direction == Columns::kNone;
}

void RowReader::add(std::span<std::string_view const> row, std::optional<Op> sign, std::string_view line,
                    Piece& piece) {
  constexpr std::size_t kNoColumn = Columns::kNone;
  if (!filter_.passes(row)) return void(++piece.left_out);
  Columns const& at = columns();
  auto const field = [&](std::size_t place) { return place < row.size() ? row[place] : std::string_view(); };
  for (std::size_t const place : {at.source, at.target}) {
    if (field(place).empty())
      throw Error(fmt::format("{} has no name in column {}", shown(line),
                              place < at.names.size() ? shown(at.names[place]) : std::to_string(place + 1)));
  }
  Op op = at.op != kNoColumn ? parse_op(field(at.op)) : sign.value_or(Op::insert);
  PackedName const source = name_in(row[at.source], piece);
  PackedName const target = name_in(row[at.target], piece);
  double weight = field(at.weight).empty() ? 1 : weight_in(row[at.weight]);
  if (rules_.minus_one_deletes && weight == -1) {
    op = Op::remove;
    weight = 1;
  }
  double time = kNoTime;
  if (std::string_view const text = field(at.time); reads_times() && !text.empty()) {
    bool const lacks_day = !field(at.day).empty() && text.find(':') <= 2;
    time = end_of(lacks_day ? time_in(fmt::format("{} {}", row[at.day], text), piece) : time_in(text, piece),
                  field(at.duration));
  }

  if (op == Op::insert && at.weight != kNoColumn && field(at.weight).empty() && !rules_.minus_one_deletes)
    remark(Remark::no_weight, piece);
  if (op == Op::insert && at.time != kNoColumn && spec_.wants_times && time == kNoTime)
    remark(Remark::no_time, piece);
  if (!field(at.count).empty()) remark(Remark::further_column, piece);
  bool both_arcs = rules_.both_arcs;
  if (at.direction != kNoColumn) {
    bool const is_directed = lower_case(field(at.direction)) == "directed";
    both_arcs = is_directed_ && !is_directed;
    if (is_directed && !is_directed_) remark(Remark::directed_row, piece);
  }

  bool const is_event =
      op == Op::insert && !sign && at.op == kNoColumn && !rules_.weight_is_op && !field(at.time).empty();
  add_change(piece.block, {source, target, op, is_event}, weight, time);
  if (both_arcs && row[at.source] != row[at.target])
    add_change(piece.block, {target, source, op, is_event}, weight, time);
  if (spec_.wants_times)
    piece.change_lines.resize(piece.block.changes.size(), static_cast<std::uint32_t>(piece.lines));
}

PackedName RowReader::name_in(std::string_view field, Piece& piece) {
  Name const name = parse_name(field);
  if (!name.is_text()) return piece.block.texts.pack(name);
  if (stands_for_nothing(field)) remark(Remark::missing_name, piece, field);
  if (is_punctuation(field)) remark(Remark::odd_name, piece, field);
  if (is_rounded_number(field)) remark(Remark::real_name, piece, field);
  return piece.block.texts.pack(name);
}

double RowReader::weight_in(std::string_view field) const {
  if (reading_.separator != ';') return parse_weight(field);
  // Spreadsheets write semicolons where the decimal mark is a comma.
  if (reading_.has_decimal_comma && field.find('.') != std::string_view::npos) {
    throw Error(
        fmt::format("the weight {} has a point, but others have a decimal comma; save the numbers without "
                    "thousands separators",
                    shown(field)));
  }
  std::string with_point(field);
  std::ranges::replace(with_point, ',', '.');
  auto const weight = as_number(with_point);
  return weight ? *weight : parse_weight(field);
}

double RowReader::time_in(std::string_view field, Piece& piece) {
  constexpr double kYear5138 = 1e11;  // a later time is more likely in milliseconds
  if (field == last_time_field_) return last_time_;
  auto const time = times_.read(field);
  if (!time && spec_.wants_times) throw Error(times_.complaint(field));
  if (!time) remark(Remark::unread_time, piece);
  if (spec_.wants_times && time > kYear5138 && times_.is_plain() && !reading_.has_doubtful_unit)
    remark(Remark::huge_time, piece);
  last_time_field_ = field;
  return last_time_ = time.value_or(kNoTime);
}

// A connection is logged when it ends. By its start, a long one would be too old for the window then.
double RowReader::end_of(double start, std::string_view duration) const {
  if (duration.empty() || start == kNoTime) return start;
  auto const length = as_number(duration);
  if (!length && columns().ends_always)
    throw Error(fmt::format("the duration {} is not a number", shown(duration)));
  double const seconds = times_.seconds_in(length.value_or(0));
  return (columns().ends_always || seconds >= spec_.window.value_or(kNoTime)) &&
                 std::isfinite(start + seconds)
             ? start + seconds
             : start;
}

void RowReader::remark(Remark what, Piece& piece, std::string_view about) {
  unsigned const bit = 1U << static_cast<unsigned>(what);
  if ((std::exchange(remarked_, remarked_ | bit) & bit) != 0) return;
  static constexpr std::array kTexts{
      "a further column is ignored; {1} gives columns their roles, as in src,dst,weight or op,src,dst",
      "some lines have no weight; their edges weigh 1",
      "some lines have no time; their edges never expire",
      "times count as seconds, but these are large enough to be milliseconds; if so give --time-unit ms",
      "some times are neither seconds nor dates with the year first, and those lines count as having none; "
      "--time-format reads others",
      "{0} is read as a vertex, though it may stand for a missing value; if so, leave such lines out with "
      "--where 'src!={2}' --where 'dst!={2}'",
      "{0} is read as a vertex, though it may be punctuation or a missing value; {1} picks other columns, "
      "and --where leaves lines out",
      "{0} is read as a name, and is another vertex than the whole number; if they are one, save the column "
      "as integers",
      "some lines say Directed, but the graph is undirected; --directed follows them",
      "{0} is skipped as a comment, but looks like an edge; if it is one give --comments none, and otherwise "
      "--comments '#%'",
      "lines with neither a source nor a target are skipped; --where picks lines by their keys"};
  piece.notices.push_back(fmt::format(fmt::runtime(kTexts.at(static_cast<std::size_t>(what))), shown(about),
                                      columns_option(spec_), about));
}

}  // namespace freshet
