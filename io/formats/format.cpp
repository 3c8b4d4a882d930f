#include "io/formats/format.hpp"

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"
#include "io/speller.hpp"
#include "io/transport/lines.hpp"

namespace freshet {

void check_declared(std::uint64_t count, std::uint64_t limit, std::string_view things) {
  if (count > limit)
    throw Error(fmt::format("the header declares {} {}; the limit is {}", count, things, limit));
}

std::string_view columns_option(SourceSpec const& spec) {
  return spec.role == SourceSpec::Role::graph ? "--graph-columns" : "--columns";
}

std::string_view format_option(SourceSpec const& spec) {
  return spec.role == SourceSpec::Role::graph ? "--graph-format" : "--format";
}

void refuse_columns(SourceSpec const& spec, std::string_view format) {
  refuse_where(spec, format);
  if (spec.columns.empty()) return;
  throw UsageError(fmt::format("{} is read as {}, which takes no {}; `{} edges` reads it as an edge list",
                               display_name(spec.location), format, columns_option(spec),
                               format_option(spec)));
}

void refuse_where(SourceSpec const& spec, std::string_view format) {
  if (spec.given.where.empty() || spec.where_may_not_apply) return;
  throw UsageError(
      fmt::format("{} is read as {}, which has no columns for --where", display_name(spec.location), format));
}

void refuse_two_sets(SourceSpec const& spec, std::string_view format) {
  if (!Speller(spec.given.name_rule).has_two_sets()) return;
  throw UsageError(
      fmt::format("{} is read as {}, which has one set of vertices, so --names two-sets does not apply",
                  display_name(spec.location), format));
}

void refuse_times(SourceSpec const& spec, std::string_view format) {
  if (spec.needs_times_for.empty()) return;
  throw UsageError(
      fmt::format("{} is read as {}, which has no times for {}; give a table, and name its times with {}",
                  display_name(spec.location), format, spec.needs_times_for, columns_option(spec)));
}

bool has_content(std::string_view line, std::string_view marks, std::uint64_t& comments) {
  if (is_content(line, marks)) return true;
  if (is_content(line, "")) ++comments;
  return false;
}

std::optional<std::string_view> Head::take_content(std::string_view marks) {
  while (!text.empty()) {
    ++line;
    std::string_view const taken = take_line(text);
    if (has_content(taken, marks, comments)) return taken;
  }
  return std::nullopt;
}

std::vector<std::string_view> first_lines(Head head, std::string_view marks) {
  std::vector<std::string_view> lines;
  for (std::optional<std::string_view> line;
       lines.size() < kSampleLines && (line = head.take_content(marks));)
    lines.push_back(*line);
  return lines;
}

void Format::parse(std::string_view text, std::size_t longest_line, Piece& piece) {
  for (parse_plain(text, piece); !text.empty(); parse_plain(text, piece)) {
    std::string_view const line = take_line(text);
    ++piece.lines;
    std::size_t const before = piece.block.changes.size();
    try {
      if (line.size() > longest_line)
        throw Error(fmt::format("the line is longer than {} bytes", longest_line));
      parse_line(line, piece);
      if (piece.limits.are_set() && piece.block.weights.size() > before)
        doubt_weights(piece, before, piece.block.changes.size(), piece.lines,
                      [&] { return std::string(row_ending_with(line)); });
    } catch (Error const& error) {
      piece.block.changes.resize(before);
      level(piece.block);
      Fault::Kind const kind = dynamic_cast<WildTime const*>(&error) != nullptr    ? Fault::Kind::wild
                               : dynamic_cast<FatalLine const*>(&error) != nullptr ? Fault::Kind::fatal
                                                                                   : Fault::Kind::bad_line;
      piece.faults.push_back({kind, piece.lines, before, error.what(), std::string(row_ending_with(line))});
      if (kind == Fault::Kind::fatal) break;
    }
  }
  level(piece.block);
}

void level(ChangeBlock& block) {
  if (!block.weights.empty()) block.weights.resize(block.changes.size(), 1);
  if (!block.times.empty()) block.times.resize(block.changes.size(), kNoTime);
}

}  // namespace freshet
