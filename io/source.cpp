#include "io/source.hpp"

#include <array>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/columns.hpp"
#include "io/formats/filter.hpp"
#include "io/formats/stinger.hpp"
#include "io/formats/times.hpp"
#include "io/jump_guard.hpp"
#include "io/kafka/kafka.hpp"
#include "io/rmat.hpp"
#include "io/speller.hpp"
#include "io/text_source.hpp"
#include "io/transport/decoder.hpp"

namespace freshet {
namespace {

std::unique_ptr<Source> open_topic(SourceSpec spec, TextFormat format) {
  KafkaAddress const address(spec.location);
  SourceTraits traits{.live = true};
  // By a reader of its own, since the run's is yet to hear where it goes on.
  if (!spec.directed)
    traits = TextSource(spec, traits, lines_of_topic(address, spec.kafka_config, true), format).traits();
  spec.directed = spec.directed.value_or(traits.directed.value_or(false));
  return std::make_unique<TextSource>(spec, traits, lines_of_topic(address, spec.kafka_config, false),
                                      format);
}

std::unique_ptr<Source> open_network(SourceSpec const& spec) {
  std::string const kind(spec.location.starts_with(kTcp) ? kTcp : kKafka);
  if (spec.role == SourceSpec::Role::graph)
    throw UsageError(kind + " never ends, so it can only be a --stream");
  if (spec.format == kStingerGraph || spec.format == kStingerActions)
    throw UsageError(kind + " carries text only");
  if (!spec.given.encoding.empty())
    throw UsageError(kind + " carries UTF-8 only, so --encoding does not go with it");
  TextFormat const format = text_format(spec);
  if (kind == kKafka) return open_topic(spec, format);
  auto lines = listen_for_lines(std::string_view(spec.location).substr(kTcp.size()), format.longest_line);
  return std::make_unique<TextSource>(spec, SourceTraits{.live = true}, std::move(lines), format);
}

std::unique_ptr<Source> open_file(SourceSpec const& spec) {
  std::string_view binary =
      spec.format == kStingerGraph || spec.format == kStingerActions ? spec.format : std::string_view();
  TextFormat const format = binary.empty() ? text_format(spec) : TextFormat{};
  auto const reopen = [&] { return std::make_unique<File>(spec.location); };
  auto file = reopen();
  SourceTraits traits{.live = file->live(), .bytes = file->size()};
  bool const reopens = !traits.live && spec.location != "-";
  if (reopens) {
    Decoder probe(reopen());
    std::array<char, 24> start{};
    std::size_t const got = probe.read(start).value_or(0);
    traits.divisible = probe.plain() && spec.given.encoding.empty();
    if (spec.format.empty())
      binary = stinger_format({start.data(), got}, probe.plain() ? traits.bytes : 0, spec.role);
  }
  if (!binary.empty()) refuse_where(spec, binary), refuse_times(spec, binary), refuse_two_sets(spec, binary);
  if (binary == kStingerActions) return open_stinger_actions(spec, decoded(std::move(file)), traits.live);
  if (binary == kStingerGraph) {
    if (!reopens) throw Error("a STINGER graph must be a file, because its arrays are read side by side");
    return open_stinger_graph(spec, [&] { return decoded(reopen()); });
  }
  return std::make_unique<TextSource>(
      spec, traits, lines_of(decoded(std::move(file), spec.given.encoding), format.longest_line), format);
}

// Where the first lines allow both the day and the month first, the file is read both ways until one fails.
Reading::DateOrder settle_date_order(SourceSpec spec, UnclearDates const& doubt) {
  using enum Reading::DateOrder;
  if (!is_file(spec.location)) throw doubt;
  std::array<std::unique_ptr<Source>, 2> readers;
  for (auto const order : {day_first, month_first}) {
    spec.given.date_order = order;
    readers.at(order == day_first ? 0 : 1) = open_file(spec);
  }
  auto const unread = [](Piece const& piece) {
    return std::ranges::count(piece.faults, Fault::Kind::bad_line, &Fault::kind);
  };
  bool agree = true;
  for (Piece by_day, by_month; !by_day.last;) {
    readers[0]->read(by_day);
    readers[1]->read(by_month);
    if (unread(by_day) != unread(by_month))
      return unread(by_day) < unread(by_month) ? day_first : month_first;
    agree &= by_day.block.times == by_month.block.times;
  }
  if (!agree) throw doubt;
  return day_first;
}

std::unique_ptr<Source> open_file_and_dates(SourceSpec spec) {
  try {
    return open_file(spec);
  } catch (UnclearDates const& doubt) {
    spec.given.date_order = settle_date_order(spec, doubt);
    return open_file(spec);
  }
}

}  // namespace

SourceSpec spec_for(RunOptions const& options, SourceSpec::Role role, std::string const& location) {
  if (!options.decimal_mark.empty() && options.decimal_mark != "point" && options.decimal_mark != "comma")
    throw UsageError("--decimal-mark is point or comma");
  bool const is_graph = role == SourceSpec::Role::graph;
  auto const is_read = [](std::string const& stream) { return stream != kPushed; };
  return {.role = role,
          .location = location,
          .format = is_graph ? options.graph_format : options.format,
          .columns = is_graph ? options.graph_columns : options.columns,
          .directed = options.directed,
          .graph_location = options.graph,
          .wants_times = needs_times(options),
          .max_time_jump = options.max_time_jump,
          .skips_bad_lines = options.skip_bad_lines,
          .window = options.window,
          .needs_times_for = is_graph && !options.streams.empty() ? ""
                             : options.window                     ? "--window"
                             : options.step                       ? "--step"
                                                                  : "",
          .where_may_not_apply = is_graph && std::ranges::any_of(options.streams, is_read),
          .reach = options.window ? options.window : options.step,
          .keeps_times = options.keep_times,
          .has_comments_given = options.comments.has_value(),
          .kafka_config = options.kafka_config,
          .given = {.encoding = options.encoding,
                    .comments = options.comments == "none" ? "" : options.comments.value_or("#%"),
                    .name_rule = options.names,
                    .decimal_mark = options.decimal_mark.empty()      ? '\0'
                                    : options.decimal_mark == "comma" ? ','
                                                                      : '.',
                    .time_unit = options.time_unit,
                    .time_format = options.time_format,
                    .time_zone = options.time_zone,
                    .where = options.where}};
}

std::unique_ptr<Source> open_source(SourceSpec const& spec) {
  if (spec.location.starts_with(kKafka))
    std::ignore = KafkaAddress(spec.location);  // before a message quotes it
  TimeReader const checked_times(spec.given);
  Filter const checked_tests(spec.given);
  if (spec.location.starts_with("rmat:")) {
    refuse_where(spec, "rmat:");
    refuse_two_sets(spec, "rmat:");
    refuse_times(spec, "rmat:");
    return open_rmat(spec);
  }
  ColumnChoice const checked(spec);  // now, since a live source reads its head later
  if (!spec.needs_times_for.empty() && checked.in_order() && checked.in_order()->time == Columns::kNone) {
    throw UsageError(fmt::format("{} goes by the lines' times, and {} {} has none; add `time` to that list",
                                 spec.needs_times_for, columns_option(spec), spec.columns));
  }
  try {
    // Files in their order of time are guarded before they are sorted, and the others by their reading.
    bool const is_guarded = spec.max_time_jump ||
                            (spec.reach && spec.role == SourceSpec::Role::stream && !is_file(spec.location));
    SourceSpec its = spec;
    its.keeps_text |= is_guarded;
    auto source = has_many_senders(spec.location) ? open_network(its) : open_file_and_dates(its);
    return is_guarded ? guard_against_jumps(std::move(source), spec) : std::move(source);
  } catch (UsageError const&) {
    throw;
  } catch (Error const& error) {
    throw Error(fmt::format("{}: {}", display_name(spec.location), error.what()));
  }
}

void Piece::cut(std::uint64_t changes) {
  block.changes.resize(changes);
  level(block);
  auto const is_cut = [&](auto const& about_line) { return about_line.changes_before >= changes; };
  std::erase_if(faults, is_cut);
  std::erase_if(line_notices, is_cut);
}

std::uint64_t Piece::lines_of(std::uint64_t changes) const {
  if (changes == 0 || changes > change_lines.size()) return changes == 0 ? 0 : lines;
  bool const ends_within_line =
      changes < change_lines.size() && change_lines[changes] == change_lines[changes - 1];
  return change_lines[changes - 1] - (ends_within_line ? 1 : 0);
}

double Piece::latest_time() const {
  double clock = kNoClock;
  for (double const time : block.times) {
    if (time != kNoTime) clock = std::max(clock, time);
  }
  return clock;
}

double multiple_of(double seconds, double count) {
  constexpr long double kNanoseconds = 1e9;
  long double const whole = std::round(seconds * kNanoseconds);
  if (std::trunc(seconds) == seconds || static_cast<double>(whole / kNanoseconds) != seconds)
    return count * seconds;
  return static_cast<double>(count * whole / kNanoseconds);
}

bool is_file(std::string const& location) {
  std::error_code no_file;
  return location != "-" && location != "/dev/stdin" && std::filesystem::is_regular_file(location, no_file);
}

std::string display_name(std::string const& location) {
  return location == "-" ? "standard input" : location;
}

}  // namespace freshet
