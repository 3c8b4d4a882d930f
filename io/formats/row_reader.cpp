#include "io/formats/row_reader.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/amounts.hpp"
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

// As `->`, `?` and `-----` are, and the halves of `(1, 2)`.
bool is_punctuation(std::string_view name) {
  if (std::isalnum(static_cast<unsigned char>(name.front())) != 0) return false;
  bool const opens = std::string_view("([{").find(name.front()) != std::string_view::npos;
  return name.find_first_not_of("-+=<>|:?.*#_") == std::string_view::npos ||
         (opens && name.find_first_of(")]}") == std::string_view::npos);
}

bool may_be_real_number(std::string_view name) {
  if (name.size() < 3 || name.front() < '0' || name.front() > '9') return false;
  std::size_t const mark = name.find_first_not_of("0123456789");
  if (mark == std::string_view::npos || (name[mark] != '.' && name[mark] != ',' && (name[mark] | ' ') != 'e'))
    return false;
  return name.find_first_not_of('0', mark + 1) == std::string_view::npos ||
         name.find('+') != std::string_view::npos;
}

}  // namespace

bool is_ordinary_name(std::string_view name) {
  char const first = name.front();
  if (first >= '0' && first <= '9') return !may_be_real_number(name);
  return (first | ' ') >= 'a' && (first | ' ') <= 'z' && !stands_for_nothing(name);
}

RowReader::RowReader(Reading reading, SourceSpec const& spec, RowRules rules)
    : reading_(std::move(reading)),
      spec_(spec),
      rules_(rules),
      filter_(reading_),
      times_(reading_),
      speller_(reading_.name_rule),
      is_directed_(spec_.directed.value_or(reading_.says_directed)) {
  filter_.locate(columns());
  if (std::vector<std::string> const& names = columns().names;
      std::max(columns().source, columns().target) < names.size() &&
      names[columns().source] != names[columns().target])
    sets_ = {names[columns().source], names[columns().target]};
}

bool RowReader::is_plain() const {
  Columns const& at = columns();
  return filter_.is_empty() && times_.takes_numbers() && !reading_.splits_ties && !rules_.both_arcs &&
         !speller_.has_two_sets() &&
         std::min({at.day, at.duration, at.direction, at.reply, at.other}) == Columns::kNone;
}

bool RowReader::is_other_event(std::span<std::string_view const> row, Piece& piece) {
  Columns const& at = columns();
  auto const field = [&](std::size_t place) { return place < row.size() ? row[place] : std::string_view(); };
  bool const lacks_ends = reading_.has_other_events && field(at.source).empty() && field(at.target).empty();
  if (lacks_ends) remark(Remark::no_ends, piece);
  return lacks_ends || (at.other != Columns::kNone && field(at.other) == reading_.other_word);
}

void RowReader::check_possible_ops(std::span<std::string_view const> row) const {
  for (std::size_t const place : columns().possible_ops) {
    if (place >= row.size() || row[place].size() < 2 || as_number(row[place]) ||
        as_op(row[place]) != Op::remove)
      continue;
    throw Error(fmt::format(
        "the column {0} says {1}, but the first lines had no ops there; give {2} op={3}, or {2} op=_ if "
        "every line inserts",
        shown(columns().names[place]), shown(row[place]), columns_option(spec_), columns().names[place]));
  }
}

void RowReader::add(std::span<std::string_view const> row, std::optional<Op> sign, std::string_view line,
                    Piece& piece) {
  constexpr std::size_t kNoColumn = Columns::kNone;
  if (!filter_.passes(row) || is_other_event(row, piece)) return void(++piece.left_out);
  Columns const& at = columns();
  auto const field = [&](std::size_t place) { return place < row.size() ? row[place] : std::string_view(); };
  for (std::size_t const place : {at.source, at.target}) {
    if (field(place).empty())
      throw Error(fmt::format("{} has no name in column {}", shown(line),
                              place < at.names.size() ? shown(at.names[place]) : std::to_string(place + 1)));
  }
  // A line of JSON that lacks the key has no op.
  bool const has_op = at.op != kNoColumn && (!field(at.op).empty() || reading_.format != "jsonl");
  if (!has_op) check_possible_ops(row);
  Op op = has_op ? parse_op(field(at.op)) : sign.value_or(Op::insert);
  PackedName source = name_in(row[at.source], sets_[0], line, piece);
  PackedName target = name_in(row[at.target], sets_[1], line, piece);
  if (at.reply != kNoColumn && field(at.reply) == reading_.reply_word) std::swap(source, target);
  char const mark = reading_.decimal_mark == 0 && reading_.separator == ';' &&
                            field(at.weight).find(',') != std::string_view::npos &&
                            decimal_mark_in(field(at.weight)) == 0
                        ? ','
                        : reading_.decimal_mark;
  std::optional<double> const amount = field(at.weight).empty() ? 1 : as_amount(row[at.weight], mark);
  double weight = amount ? *amount : parse_weight(row[at.weight]);
  if (rules_.minus_one_deletes && weight == -1) {
    op = Op::remove;
    weight = 1;
  }
  double time = kNoTime;
  if (std::string_view const text = field(at.time); reads_times() && !text.empty()) {
    bool const lacks_day = !field(at.day).empty() && text.find(':') <= 2;
    time = end_of(lacks_day ? time_in(fmt::format("{} {}", row[at.day], text), piece) : time_in(text, piece),
                  field(at.duration));
    if (time != kNoTime && time > reading_.latest_time)
      throw WildTime(fmt::format("the time {} is wild: it is over 70 years after those of the first lines",
                                 shown(text)));
  }

  if (op == Op::insert && at.weight != kNoColumn && field(at.weight).empty() && !rules_.minus_one_deletes &&
      !at.is_later_key(at.weight))
    remark(Remark::no_weight, piece);
  if (op == Op::insert && at.time != kNoColumn && spec_.wants_times && time == kNoTime)
    remark(Remark::no_time, piece);
  if (!field(at.count).empty() && reading_.format != "jsonl") remark(Remark::further_column, piece);
  bool both_arcs = rules_.both_arcs;
  if (at.direction != kNoColumn) {
    bool const is_directed = lower_case(field(at.direction)) == "directed";
    both_arcs = is_directed_ && !is_directed;
    if (is_directed && !is_directed_) remark(Remark::directed_row, piece);
  }

  bool const is_event =
      op == Op::insert && !sign && !has_op && !rules_.weight_is_op && !field(at.time).empty();
  add_change(piece.block, {source, target, op, is_event}, weight, time);
  if (both_arcs && row[at.source] != row[at.target])
    add_change(piece.block, {target, source, op, is_event}, weight, time);
  if (wants_lines_)
    piece.change_lines.resize(piece.block.changes.size(), static_cast<std::uint32_t>(piece.lines));
}

// A field that lies within its line was not in quotes.
PackedName RowReader::name_in(std::string_view field, std::string_view set, std::string_view line,
                              Piece& piece) {
  Name name = Name::of(field);
  if (!name.is_text() && !speller_.has_two_sets()) return piece.block.texts.pack(name);
  bool const is_bare =
      !std::less()(field.data(), line.data()) && std::less()(field.data(), line.data() + line.size());
  if (is_bare && !speller_.is_exact() && stands_for_nothing(field)) {
    throw Error(fmt::format(
        "{0} stands for a missing name; leave such lines out with --where 'src!={1}' --where 'dst!={1}', "
        "or give --names exact if it is one",
        shown(field), field));
  }
  if (!speller_.is_exact() && (field == "->" || field == "<-" || field == "-->")) {
    throw Error(
        fmt::format("the arrow {} stands where a name should; put tabs or commas between the fields, or give "
                    "{} src,_,dst",
                    shown(field), columns_option(spec_)));
  }
  if (is_punctuation(field)) remark(Remark::odd_name, piece, field);
  // A spreadsheet that writes semicolons saves an integer as `2,0`.
  if (std::size_t const comma =
          reading_.separator == ';' && !speller_.is_exact() ? field.find(',') : std::string_view::npos;
      comma != std::string_view::npos && as_count(field.substr(0, comma)) &&
      as_count(field.substr(comma + 1)) == 0)
    field = field.substr(0, comma);
  return piece.block.texts.pack(parse_name(speller_.spell(field, spelled_, set)));
}

double RowReader::time_in(std::string_view field, Piece& piece) {
  if (field == last_time_field_) return last_time_;
  auto const time = times_.read(field);
  if (!time && spec_.wants_times) throw Error(times_.complaint(field));
  if (!time) remark(Remark::unread_time, piece);
  last_time_field_ = field;
  double const before = std::exchange(last_untied_, time.value_or(kNoTime));
  bool const is_tie = reading_.splits_ties && time >= before && time <= last_time_ && last_time_ != kNoTime;
  return last_time_ = is_tie ? std::nextafter(last_time_, kNoTime) : last_untied_;
}

// A connection is logged when it ends. By its start, a long one would be too old for the window then.
double RowReader::end_of(double start, std::string_view duration) const {
  if (duration.empty() || start == kNoTime) return start;
  auto const length = as_number(duration);
  if (!length && columns().ends_always)
    throw Error(fmt::format("the duration {} is not a number", shown(duration)));
  // A known log's durations are seconds, whatever its times count.
  TimeUnit const unit = columns().ends_always && times_.unit().over != 0 ? times_.unit() : TimeUnit();
  double const seconds = unit.seconds_in(length.value_or(0));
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
      "some times are neither seconds nor dates with the year first, and those lines count as having none; "
      "--time-format reads others",
      "{0} is read as a vertex, though it may be punctuation or a missing value; {1} picks other columns, "
      "and --where leaves lines out",
      "some lines say Directed, but the graph is undirected; --directed follows them",
      "{0} is skipped as a comment, but looks like an edge; if it is one give --comments none, and otherwise "
      "--comments '#%'",
      "lines with neither a source nor a target are skipped; --where picks lines by their keys"};
  piece.notices.push_back(fmt::format(fmt::runtime(kTexts.at(static_cast<std::size_t>(what))), shown(about),
                                      columns_option(spec_)));
}

}  // namespace freshet
