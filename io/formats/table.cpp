#include "io/formats/table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <freshet/error.hpp>

namespace freshet {
namespace {

constexpr std::size_t kNone = Columns::kNone;
constexpr double kYear5138 = 1e11;  // a later time is more likely in milliseconds

// Blanks split `2024-03-01 12:30` in two; this makes the field at `place` whole again.
void rejoin_date(std::vector<std::string_view>& fields, std::size_t place) {
  if (place + 1 >= fields.size() || fields[place].size() < 8 || as_number(fields[place])) return;
  if (fields[place].find(':') != std::string_view::npos || fields[place + 1].find(':') > 2) return;
  fields[place] = {fields[place].begin(), fields[place + 1].end()};
  fields.erase(fields.begin() + static_cast<std::ptrdiff_t>(place) + 1);
}

Sign sign_of(Layout const& layout) {
  if (layout.columns.op == 0) return Sign::always;
  return layout.columns.op == kNone && (layout.header.empty() || layout.separator == kBlanks) ? Sign::optional
                                                                                              : Sign::never;
}

}  // namespace

Table::Table(SourceSpec spec, Layout layout, Declared known)
    : spec_(std::move(spec)), layout_(std::move(layout)), sign_(sign_of(layout_)), plain_(plain_shape()) {
  declared = std::move(known);
  bool const timed = layout_.columns.time != kNone;
  declared.divisible = layout_.quotes != Quotes::across_lines && !(timed && spec_.max_time_jump);
  if (spec_.wants_times && !timed && spec_.role == SourceSpec::Role::stream) {
    declared.notices.push_back(
        fmt::format("no column holds times, so no edge expires and the clock stands still; {} can name one",
                    columns_option(spec_)));
  }
}

void Table::finish() const {
  if (!open_row_.empty()) throw Error(fmt::format("the file ends inside the quotes of {}", shown(open_row_)));
}

// The lines of this table that the fast path reads as parse_line would.
std::optional<PlainShape> Table::plain_shape() const {
  Columns const& columns = layout_.columns;
  std::size_t const first = sign_ == Sign::always ? 1 : 0;
  std::size_t const third = first + 2;
  if (columns.source != first || columns.target != first + 1 || columns.count > third + 1)
    return std::nullopt;
  if (columns.op == third || layout_.both_arcs) return std::nullopt;
  PlainShape shape{layout_.separator, sign_, columns.count > third ? Third::ignored : Third::refused};
  if (columns.weight == third) shape.third = Third::weight;
  if (columns.time == third && reads_times()) shape.third = Third::time;
  return shape;
}

void Table::parse_plain(std::string_view& text, Piece& piece) {
  if (!plain_ || !open_row_.empty()) return;
  std::size_t const before = piece.block.changes.size();
  take_plain_lines(text, *plain_, piece.block);
  if (spec_.wants_times) {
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
    if (fields_.split(line, layout_.separator, layout_.quotes != Quotes::none)) return true;
    if (layout_.quotes != Quotes::across_lines)
      throw Error(fmt::format("a quote is not closed in {}", shown(line)));
    open_row_ = line;
    return false;
  }
  (open_row_ += '\n') += line;
  if (open_row_.size() > kLongestLine) {
    throw Error(fmt::format("a quote is not closed within {} bytes of {}", kLongestLine,
                            shown(std::exchange(open_row_, {}))));
  }
  if (std::ranges::count(line, '"') % 2 == 0) return false;
  closed_row_ = std::exchange(open_row_, {});
  return split(closed_row_);
}

void Table::parse_line(std::string_view line, Piece& piece) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);  // where files were joined
  if (open_row_.empty() && (!is_content(line) || line == layout_.header)) return;
  if (open_row_.empty()) ++piece.records;
  if (!split(line)) return;
  auto& fields = fields_.all;
  if (std::ranges::all_of(fields, &std::string_view::empty)) return;
  if (!layout_.unset.empty()) std::ranges::replace(fields, layout_.unset, std::string_view());
  std::size_t const signs = sign_ == Sign::optional && (fields[0] == "+" || fields[0] == "-") ? 1 : 0;
  if (layout_.separator == kBlanks) rejoin_date(fields, signs + layout_.columns.time);
  Columns const& columns = layout_.columns;
  std::size_t const needed =
      signs + 1 + std::max({columns.source, columns.target, columns.op == kNone ? 0 : columns.op});
  if (fields.size() < needed) {
    throw Error(
        fmt::format("{} has {} of the {} fields that a change needs", shown(line), fields.size(), needed));
  }
  for (std::size_t const place : {signs + columns.source, signs + columns.target}) {
    if (fields[place].empty())
      throw Error(fmt::format("{} has no name in column {}", shown(line), place + 1));
  }
  add_row(std::span(fields).subspan(signs), signs > 0 && fields[0] == "-" ? Op::remove : Op::insert, piece);
}

void Table::add_row(std::span<std::string_view const> row, Op op, Piece& piece) {
  Columns const& columns = layout_.columns;
  auto const field = [&](std::size_t place) { return place < row.size() ? row[place] : std::string_view(); };
  if (columns.op != kNone) {
    auto const given = as_op(row[columns.op]);
    if (!given) {
      throw Error(
          fmt::format("the op {} is none of +, a, add, 1, +1 and -, d, del, 0, -1", shown(row[columns.op])));
    }
    op = *given;
  }
  Name const source = parse_name(row[columns.source]);
  Name const target = parse_name(row[columns.target]);
  double weight = field(columns.weight).empty() ? 1 : weight_of(row[columns.weight]);
  if (layout_.minus_one_deletes && weight == -1) {
    op = Op::remove;
    weight = 1;
  }
  double time = kNoTime;
  if (reads_times() && !field(columns.time).empty()) time = time_of(row[columns.time], piece);

  if (op == Op::insert && columns.weight != kNone && field(columns.weight).empty() &&
      !layout_.minus_one_deletes) {
    remark(Remark::no_weight, piece);
  }
  if (op == Op::insert && columns.time != kNone && spec_.wants_times && time == kNoTime) {
    remark(Remark::no_time, piece);
  }
  if (!field(columns.count).empty()) remark(Remark::further_column, piece);
  if (plain_ && (plain_->third == Third::refused || plain_->third == Third::ignored)) {
    // The next lines will most likely have as many fields as this one.
    plain_->third = field(columns.target + 1).empty() ? Third::refused : Third::ignored;
  }

  Change const change{piece.block.texts.pack(source), piece.block.texts.pack(target), op};
  add_change(piece.block, change, weight, time);
  if (layout_.both_arcs && source != target)
    add_change(piece.block, {change.target, change.source, op}, weight, time);
  if (spec_.wants_times)
    piece.change_lines.resize(piece.block.changes.size(), static_cast<std::uint32_t>(piece.lines));
}

double Table::weight_of(std::string_view field) const {
  if (layout_.separator != ';') return parse_weight(field);
  // Spreadsheets write semicolons where the decimal mark is a comma.
  if (layout_.decimal_comma && field.find('.') != std::string_view::npos) {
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

double Table::time_of(std::string_view field, Piece& piece) {
  if (field == last_time_field_) return last_time_;
  last_time_ = spec_.wants_times ? parse_time(field) : as_time(field).value_or(kNoTime);
  last_time_field_ = field;
  if (last_time_ == kNoTime) remark(Remark::unread_time, piece);
  if (spec_.wants_times && last_time_ > kYear5138) remark(Remark::huge_time, piece);
  return last_time_;
}

void Table::remark(Remark what, Piece& piece) {
  unsigned const bit = 1U << static_cast<unsigned>(what);
  if ((std::exchange(remarked_, remarked_ | bit) & bit) != 0) return;
  switch (what) {
    case Remark::further_column:
      piece.notices.push_back(fmt::format(
          "a further column is ignored; {} gives columns their roles, as in src,dst,weight or op,src,dst",
          columns_option(spec_)));
      break;
    case Remark::no_weight:
      piece.notices.emplace_back("some lines have no weight; their edges weigh 1");
      break;
    case Remark::no_time:
      piece.notices.emplace_back("some lines have no time; their edges never expire");
      break;
    case Remark::unread_time:
      piece.notices.emplace_back(
          "some times are neither seconds nor dates with the year first; those lines count as having none");
      break;
    case Remark::huge_time:
      piece.notices.emplace_back("times count as seconds, but these are large enough to be milliseconds");
  }
}

}  // namespace freshet
