#include "io/formats/judge_rows.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/amounts.hpp"
#include "io/formats/fields.hpp"
#include "io/formats/filter.hpp"
#include "io/formats/judge_times.hpp"
#include "io/formats/times.hpp"

namespace freshet {
namespace {

using FirstRows = std::span<std::vector<std::string> const>;

// Bare names of columns that may hold ops or weights, and often hold something else.
constexpr std::string_view kPossibleOps =
    " action event change type kind verb eventtype changetype optype command operation ";
constexpr std::string_view kPossibleWeights =
    " cost value amount length distance dist count score rating capacity strength bytes w ";

// How many of the rows have a field there that fits.
std::ptrdiff_t count_in(FirstRows rows, std::size_t place, auto const& fits) {
  return std::ranges::count_if(rows, [&](auto const& row) { return place < row.size() && fits(row[place]); });
}

bool is_op_word(std::string const& field) { return as_op(field) && !as_number(field); }

// Of a column without a role, in which some fields are words such as `add`.
void judge_op_words(Reading& reading, std::size_t place, SourceSpec const& spec, FirstRows rows) {
  std::string const& name = reading.columns.names[place];
  auto const lacks_key = [&](std::string const& field) { return field.empty() && reading.format == "jsonl"; };
  bool const holds_only_ops =
      count_in(rows, place, is_op_word) + count_in(rows, place, lacks_key) == std::ssize(rows);
  // A `type` of + and - may be the sign of a friendship.
  bool const is_terse = count_in(rows, place, [](std::string const& field) { return field.size() == 1; }) > 0;
  auto const deletes = [&](std::string const& field) {
    return (holds_only_ops || field.size() > 1) && is_op_word(field) && as_op(field) == Op::remove;
  };
  if (holds_only_ops && is_among(kPossibleOps, name) && !(is_terse && is_among(" type kind ", name))) {
    reading.columns.op = place;
  } else if (count_in(rows, place, deletes) > 0) {
    std::string const doubt =
        fmt::format("the column {0} seems to delete edges; if so give {1} op={2}, and otherwise {1} op=_",
                    shown(name), columns_option(spec), name);
    if (holds_only_ops || is_among(kPossibleOps, name) || is_among(" status state ", name))
      throw Error(doubt);
    reading.notices.push_back(doubt);
  }
}

void judge_named_columns(Reading& reading, SourceSpec const& spec, FirstRows rows) {
  Columns& columns = reading.columns;
  auto const count_word = [&](std::size_t place, std::string_view word) {
    return count_in(rows, place, [&](std::string const& field) { return lower_case(field) == word; });
  };
  if (columns.op != Columns::kNone && !ColumnChoice(spec).names("op") &&
      bare_name(columns.names[columns.op]) != "op" && count_in(rows, columns.op, as_op) == 0) {
    reading.notices.push_back(fmt::format(
        "the column {} has no insertions and deletions, so every line inserts; {} gives columns their roles",
        shown(columns.names[std::exchange(columns.op, Columns::kNone)]), columns_option(spec)));
  }
  bool const looks_for_ops = !reading.is_known_log && !ColumnChoice(spec).names("op");
  std::optional<std::string> weight;  // the likeliest column of numbers
  for (std::size_t place = 0; place < columns.names.size(); ++place) {
    std::string const& name = columns.names[place];
    if (!is_free(columns, place)) continue;
    if (bare_name(name) == "type" &&
        count_word(place, "directed") + count_word(place, "undirected") == std::ssize(rows)) {
      columns.direction = place;
      reading.says_directed = count_word(place, "directed") > 0;
    } else if (looks_for_ops && columns.op == Columns::kNone && count_in(rows, place, is_op_word) > 0) {
      judge_op_words(reading, place, spec, rows);
    } else if (!name.empty() && !bare_name(name).ends_with("id") && !bare_name(name).ends_with("port") &&
               count_in(rows, place, as_number) > 0) {
      if (!weight || (!is_among(kPossibleWeights, *weight) && is_among(kPossibleWeights, name)))
        weight = name;
    }
  }
  for (std::size_t place = 0; looks_for_ops && columns.op == Columns::kNone && place < columns.names.size();
       ++place) {
    if (is_free(columns, place) && is_among(kPossibleOps, columns.names[place]))
      columns.possible_ops.push_back(place);
  }
  if (!spec.wants_weights || columns.weight != Columns::kNone || !weight ||
      ColumnChoice(spec).names("weight"))
    return;
  std::string const doubt = fmt::format(
      "an analysis uses weights, and no column is called weight; give {0} weight={1} to take "
      "that one, or {0} weight=_ for weights of 1",
      columns_option(spec), *weight);
  if (!reading.is_known_log) throw Error(doubt);
  reading.notices.push_back(doubt);
}

// By the weights that tell. Spreadsheets write semicolons where the decimal mark is a comma, so there `1,234`
// has one, and `1.234` may not.
void judge_decimal_mark(Reading& reading, FirstRows rows) {
  auto const count = [&](char mark) {
    return count_in(rows, reading.columns.weight,
                    [&](std::string const& field) { return decimal_mark_in(field) == mark; });
  };
  auto const has = [&](char mark) {
    return count_in(rows, reading.columns.weight,
                    [&](std::string const& field) { return field.find(mark) != std::string::npos; }) > 0;
  };
  if (count(',') + count('.') > 0) {
    reading.decimal_mark = count(',') > count('.') ? ',' : '.';
  } else if (reading.separator == ';' && has(',')) {
    reading.decimal_mark = ',';
  } else if (reading.separator == ';' && has('.')) {
    throw Error(
        "the points in the weights may be decimal marks, or separate thousands; give --decimal-mark point or "
        "--decimal-mark comma");
  } else if (has('.')) {
    reading.decimal_mark = '.';
  }
}

// A value of --columns that might find times: the first free column with dates, or seconds since 1970.
std::string likely_times(Reading const& reading, FirstRows rows) {
  constexpr double kYear1973 = 1e8;
  Columns const& columns = reading.columns;
  for (std::size_t place = 0; !rows.empty() && place < std::min(columns.names.size(), rows[0].size());
       ++place) {
    if (is_free(columns, place) && TimeReader(reading).read(rows[0][place]) > kYear1973)
      return "time=" + columns.names[place];
  }
  return columns.names.empty() ? "src,dst,time" : "time=NAME";
}

void judge_time_column(Reading& reading, Head& head, FirstRows rows) {
  SourceSpec const& spec = head.spec;
  std::size_t const place = reading.columns.time;
  if (place == Columns::kNone) {
    if (!spec.needs_times_for.empty() && (!head.whole || Head(head).take_content(reading.comments))) {
      head.line = 0;
      throw Error(fmt::format(
          "{} goes by the lines' times, and no column is known to hold them; name it, as in {} {}",
          spec.needs_times_for, columns_option(spec), likely_times(reading, rows)));
    }
    if (!spec.wants_times || spec.role == SourceSpec::Role::graph) return;
    return reading.notices.push_back(
        fmt::format("no column holds times, so no edge expires and the clock stands still; {} can name one",
                    columns_option(spec)));
  }
  std::size_t const dates = reading.columns.day != Columns::kNone ? reading.columns.day : place;
  std::vector<std::string> fields;
  for (auto const& row : rows) {
    if (dates < row.size() && !row[dates].empty() && row[dates] != reading.unset)
      fields.push_back(row[dates]);
  }
  if (reading.columns.time_is_unclear || (dates != place && !fields.empty() && as_number(fields[0]))) return;
  judge_times(reading, head, fields,
              place < reading.columns.names.size() ? reading.columns.names[place] : "");
}

}  // namespace

bool depends_on_rows(Columns const& columns) {
  auto const may_hold_ops = [](std::string const& name) { return is_among(kPossibleOps, name); };
  return columns.time != Columns::kNone ||
         (columns.op == Columns::kNone && std::ranges::any_of(columns.names, may_hold_ops));
}

Reading settle_rows(Reading reading, Head& head, FirstRows rows) {
  SourceSpec const& spec = head.spec;
  if (!rows.empty() && !reading.columns.names.empty() && !ColumnChoice(spec).in_order())
    judge_named_columns(reading, spec, rows);
  if (auto const missing = Filter(reading).locate(reading.columns)) {
    if (!spec.where_may_not_apply)
      throw Error(fmt::format("there is no column {} for --where", shown(*missing)));
    reading.notices.push_back(
        fmt::format("it has no column {}, so --where does not apply to it", shown(*missing)));
    reading.where.clear();
  }
  if (reading.decimal_mark == 0) judge_decimal_mark(reading, rows);
  judge_time_column(reading, head, rows);
  return reading;
}

}  // namespace freshet
