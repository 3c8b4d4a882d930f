// What a run does: the options of `freshet run`, which docs/command.md describes.
//
// To add one, give it a field in RunOptions and a row in for_each_option. The command, Python, the `start`
// event, checkpoints and `verify` all go by that table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/types.hpp>

namespace freshet {

// What ingest does when a tracker that alerts is a whole log behind.
enum class WhenBehind { wait, skip };

// In which order the lines of files are applied.
enum class LineOrder { time, file };

// Seconds, or a word: a step of the calendar, or for a window `step`.
struct Length {
  enum class Word { none, day, week, month, year, step };

  Length(double given = 0) : seconds(given) {}
  Length(Word given);
  static std::optional<Length> named(std::string_view word);
  [[nodiscard]] std::string_view name() const;  // of its word
  operator double() const { return seconds; }

  double seconds;  // of a word, the most that it stands for but for summer time
  Word word = Word::none;
};

// An option that is empty was not given. It is then as the checkpoint has it, or else has its default.
// Programs name the fields in their order, so a new one goes at the end.
struct RunOptions {
  std::string graph;
  std::vector<std::string> streams;
  std::optional<bool> directed;
  std::string format;
  std::string graph_format;
  std::string columns;
  std::string graph_columns;
  std::optional<Length> window;
  std::optional<double> max_time_jump;
  std::optional<bool> skip_bad_lines;
  std::uint64_t batch = 10'000;
  std::optional<double> rate;
  std::optional<std::uint64_t> limit;
  bool sync = false;
  std::vector<std::string> analyses;  // each as NAME[:key=value,...]
  int threads = 1;
  std::uint64_t log_limit = 4'000'000;
  std::string out;
  bool keep_rounds = false;
  bool trace = false;
  std::string checkpoint;
  double checkpoint_every = 600;
  bool resume = false;
  std::optional<double> max_time;
  std::string http;
  std::optional<double> reset_clock_after{};
  std::optional<bool> drop_isolated{};
  std::optional<bool> journal{};
  std::optional<double> tick{};
  bool brief = false;
  std::string http_token_file{};
  std::optional<Repeat> repeat{};
  std::optional<Length> step{};
  bool keep_times = false;
  std::optional<std::string> comments{};
  std::string time_unit{};
  std::string time_format{};
  std::vector<std::string> where{};
  int writers = 1;
  // The words that gave these options, if any did. They are only for showing.
  std::vector<std::string> arguments{};
  WhenBehind when_behind = WhenBehind::wait;
  std::vector<std::string> http_hosts{};
  std::optional<LineOrder> order{};
  std::string names{};
  std::string encoding{};
  std::string time_zone{};
  std::string decimal_mark{};
  std::vector<std::string> alerts{};  // destinations
  std::uint64_t spool_limit = 1000;   // MB
  std::string kafka_config{};
};

// How one field of RunOptions is spelled, and where it counts.
struct Option {
  // Under which heading --help has it. `freshet inspect` takes those of `input`.
  enum class Group { sources, input, ingest, analyses, output, long_runs };
  // A checkpoint stores those for the `stream` and its `reading`, and a resume that leaves one out takes it
  // from there. The latter say what a source's lines mean, so a resume that changes one judges them anew.
  // The direction, the window and the like are part of the stored graph, and need no scope.
  enum class Scope { this_run, stream, reading };

  Group group;
  std::string_view name;  // after `--`. Python and JSON have `_` for `-`
  // What follows it. For a number, T is a length of time and TIME a point in time. `a|b` lists the words for
  // an enum's values, or for false and true, or those of a Length. A flag has none.
  std::string_view value;
  std::string_view help;
  Scope scope = Scope::this_run;
  std::string_view opposite{};  // the flag that makes an optional one false
  std::string_view opposite_help{};

  [[nodiscard]] std::string key() const;  // its name in JSON
  // Those that `value` lists, or none.
  [[nodiscard]] std::vector<std::string> words() const;
};

// Calls `visit(&RunOptions::field, Option)` for each option, in the order of --help.
template <class Visit>
void for_each_option(Visit const& visit) {
  using enum Option::Group;
  using enum Option::Scope;
  using O = RunOptions;
  auto const row = [&](auto field, Option const& option) { visit(field, option); };
  // clang-format off
  row(&O::graph, {sources, "graph", "SRC", "Starting graph: a file, or rmat:scale=S,edge-factor=F,seed=K"});
  row(&O::streams, {sources, "stream", "SRC",
      "Changes: a file, a FIFO, -, tcp://HOST:PORT, kafka://BROKERS/TOPIC or rmat:changes=N; repeatable"});

  row(&O::directed, {input, "directed", "", "Edges have a direction", this_run,
      "undirected", "They have none; the default, unless the format says"});
  row(&O::columns, {input, "columns", "LIST",
      "Roles of the stream's columns, as src,dst,_,weight or src=SrcAddr,...", reading});
  row(&O::graph_columns, {input, "graph-columns", "LIST", "The same for the graph", reading});
  row(&O::format, {input, "format", "F",
      "The stream's format, where its name and first lines do not tell", reading});
  row(&O::graph_format, {input, "graph-format", "F", "The same for the graph", reading});
  row(&O::comments, {input, "comments", "CHARS", "What starts a comment line, or none [#%]", reading});
  row(&O::time_unit, {input, "time-unit", "U",
      "What a plain number in the time column counts: s, ms, us, ns or d [by its size]", reading});
  row(&O::time_format, {input, "time-format", "FMT", "How a date is spelled, as for strptime", reading});
  row(&O::time_zone, {input, "time-zone", "NAME", "Of dates without a zone and of steps, as in Europe/Berlin [UTC]", reading});
  row(&O::decimal_mark, {input, "decimal-mark", "point|comma", "In weights, where they do not tell", reading});
  row(&O::encoding, {input, "encoding", "NAME", "Of text that is not UTF-8, as in windows-1252", reading});
  row(&O::kafka_config, {input, "kafka-config", "FILE", "librdkafka's properties for kafka://, as for TLS and SASL"});
  row(&O::names, {input, "names", "LIST", "How names are spelled: exact, or any of lower, host, two-sets", stream});
  row(&O::order, {input, "order", "time|file",
      "Of the lines of files [time under --window, --step, ordered=true or bursts]", stream});
  row(&O::where, {input, "where", "TEST",
      "Take only the lines with COLUMN=TEXT, !=, <, <=, >, >=, or `in` or `not in` A,B,...; repeatable", reading});
  row(&O::window, {input, "window", "T|step", "Edges expire this long after their time, or with their step"});
  row(&O::repeat, {input, "repeat", "last|sum|min|max|events",
      "A repeated edge's weight [events if an analysis adds up weights, and else last]"});
  row(&O::keep_times, {input, "keep-times", "",
      "Keep the time of each insertion, for an analysis that is added later", stream});
  row(&O::drop_isolated, {input, "drop-isolated", "",
      "A vertex exists only while it has an edge; the default under --window", this_run,
      "keep-isolated", "A vertex stays when its last edge goes"});
  row(&O::tick, {input, "tick", "T",
      "When a live stream has been silent this long, move the clock on by as much", stream});
  row(&O::max_time_jump, {input, "max-time-jump", "T",
      "A time further ahead of the others is a bad line [a wild one, by the data]", stream});
  row(&O::skip_bad_lines, {input, "on-bad-line", "stop|skip",
      "Stop the run, or skip and count it [stop for a file, skip for a live stream]", stream});

  row(&O::batch, {ingest, "batch", "N", "Most changes in a batch, over all ranks [10000]"});
  row(&O::writers, {ingest, "writers", "N", "Threads that ingest, on each rank [from the rank's cores]"});
  row(&O::rate, {ingest, "rate", "R", "Replay at R changes per second [flat out]"});
  row(&O::limit, {ingest, "limit", "N", "Stop after this position"});
  row(&O::step, {ingest, "step", "T|day|week|month|year",
      "Run one round of each analysis at the end of each such step of the data's time", stream});
  row(&O::sync, {ingest, "sync", "", "The classical baseline: wait for every analysis after each batch"});

  row(&O::analyses, {analyses, "analyze", "NAME[:key=value,...]", "An analysis; repeatable"});
  row(&O::threads, {analyses, "threads", "N", "Workers for each analysis and rank [from the rank's cores]"});
  row(&O::log_limit, {analyses, "log-limit", "N", "Most changes that a tracker may be behind [4000000]"});
  row(&O::when_behind, {analyses, "when-behind", "wait|skip",
      "When one that alerts is that far behind, ingest waits for it, or it skips ahead [wait]"});

  row(&O::out, {output, "out", "DIR", "Write events.jsonl and each final result here"});
  row(&O::alerts, {output, "alerts", "DEST",
      "Send alerts to a file, -, an http(s):// address, syslog: or kafka://BROKERS/TOPIC; repeatable"});
  row(&O::spool_limit, {output, "spool-limit", "MB", "Of alerts that wait for a destination; then ingest waits [1000]"});
  row(&O::keep_rounds, {output, "keep-rounds", "", "Also write every round's result"});
  row(&O::brief, {output, "brief", "", "At most ten result events a second, without the keys of round 0"});
  row(&O::trace, {output, "trace", "", "Report every batch"});

  row(&O::checkpoint, {long_runs, "checkpoint", "DIR", "Save the graph here, at intervals and at the end"});
  row(&O::checkpoint_every, {long_runs, "checkpoint-every", "T", "The interval [10m]"});
  row(&O::journal, {long_runs, "journal", "", "Also write live changes there as they come; the default", stream,
      "no-journal", "Do not, so that a crash loses those since the last save"});
  row(&O::resume, {long_runs, "resume", "", "Go on from the checkpoint, if there is one"});
  row(&O::reset_clock_after, {long_runs, "reset-clock-after", "TIME",
      "If the checkpoint's clock is past this time, unset it and drop the later edges"});
  row(&O::max_time, {long_runs, "max-time", "T",
      "Then, as on SIGUSR1, save and exit 3; without --checkpoint, end with final results"});
  row(&O::http, {long_runs, "http", "[HOST:]PORT",
      "Answer /status, /top, /vertex, /reach, /alerts and /metrics; HOST is 127.0.0.1"});
  row(&O::http_hosts, {long_runs, "http-host", "NAME", "A further name by which clients may ask; repeatable"});
  row(&O::http_token_file, {long_runs, "http-token-file", "FILE",
      "Let clients that send this file's line add and remove analyses"});
  // clang-format on
}

}  // namespace freshet
