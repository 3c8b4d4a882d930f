#include "run_options.hpp"

#include <freshet/io.hpp>

namespace freshet {
namespace {

constexpr int kMostThreads = 1024;

// Two flags, one for each value.
void add_switch(CLI::App& app, std::optional<bool>& target, std::string const& on, std::string const& help_on,
                std::string const& off, std::string const& help_off) {
  auto* const first = app.add_flag_callback(
      on, [&] { target = true; }, help_on);
  app.add_flag_callback(
         off, [&] { target = false; }, help_off)
      ->excludes(first);
}

// An option that takes one of some words.
template <class Value, class Target>
void add_choice(CLI::App& app, std::string const& name, Target& target,
                std::map<std::string, Value> const& words, std::string const& help) {
  app.add_option_function<std::string>(
         name, [&target, words](std::string const& word) { target = words.at(word); }, help)
      ->check(CLI::IsMember(words))
      ->type_name("");
}

void add_long_run_options(CLI::App& app, RunOptions& options) {
  app.option_defaults()->group("Long runs");
  auto* const checkpoint =
      app.add_option("--checkpoint", options.checkpoint, "Save the graph here, at intervals and at the end")
          ->type_name("DIR");
  add_duration(app, "--checkpoint-every", options.checkpoint_every, "The interval [10m]")->needs(checkpoint);
  add_switch(app, options.journal, "--journal", "Also write live changes there as they come; the default",
             "--no-journal", "Do not, so that a crash loses those since the last save");
  app.add_flag("--resume", options.resume, "Go on from the checkpoint, if there is one");
  auto const read_time = [&options](std::string const& text) {
    try {
      options.reset_clock_after = parse_time(text);
    } catch (Error const& error) {
      throw UsageError(fmt::format("--reset-clock-after: {}", error.what()));
    }
  };
  app.add_option_function<std::string>(
         "--reset-clock-after", read_time,
         "If the checkpoint's clock is past this time, unset it and drop the later edges")
      ->type_name("TIME");
  add_duration(app, "--max-time", options.max_time,
               "Then, as on SIGUSR1, save and exit 3; without --checkpoint, end with final results");
  app.add_option("--http", options.http,
                 "Answer /status, /top, /vertex, /reach, /alerts and /metrics; HOST is 127.0.0.1")
      ->type_name("[HOST:]PORT");
  app.add_option("--http-host", options.http_hosts, "A further name by which clients may ask; repeatable")
      ->type_name("NAME")
      ->allow_extra_args(false);
  app.add_option("--http-token-file", options.http_token_file,
                 "Let clients that send this file's line add and remove analyses")
      ->type_name("FILE");
}

}  // namespace

void add_input_options(CLI::App& app, RunOptions& options) {
  add_switch(app, options.directed, "--directed", "Edges have a direction", "--undirected",
             "They have none; the default, unless the format says");
  app.add_option("--columns", options.columns,
                 "Roles of the stream's columns, as src,dst,_,weight or src=SrcAddr,...")
      ->type_name("LIST");
  app.add_option("--graph-columns", options.graph_columns, "The same for the graph")->type_name("LIST");
  app.add_option("--format", options.format,
                 "The stream's format, where its name and first lines do not tell")
      ->type_name("F");
  app.add_option("--graph-format", options.graph_format, "The same for the graph")->type_name("F");
  app.add_option_function<std::string>(
         "--comments", [&](std::string const& marks) { options.comments = marks; },
         "What starts a comment line, or none [#%]")
      ->type_name("CHARS");
  app.add_option("--time-unit", options.time_unit,
                 "What a plain number in the time column counts: s, ms, us, ns or d [s]")
      ->type_name("U");
  app.add_option("--time-format", options.time_format, "How a date is spelled, as for strptime")
      ->type_name("FMT");
  app.add_option("--where", options.where,
                 "Take only the lines with COLUMN=TEXT, !=TEXT, or <, <=, >, >= a number; repeatable")
      ->type_name("TEST")
      ->allow_extra_args(false);
  add_duration(app, "--window", options.window, "Edges expire this long after their time");
  add_choice<Repeat>(app, "--repeat", options.repeat,
                     {{"last", Repeat::last},
                      {"sum", Repeat::sum},
                      {"min", Repeat::min},
                      {"max", Repeat::max},
                      {"events", Repeat::events}},
                     "A repeated edge's weight [rows with a time and no op add up, as with events]");
  app.add_flag("--keep-times", options.keep_times,
               "Keep the time of each insertion, for an analysis that is added later");
  add_switch(app, options.drop_isolated, "--drop-isolated",
             "A vertex exists only while it has an edge; the default under --window", "--keep-isolated",
             "A vertex stays when its last edge goes");
  add_duration(app, "--tick", options.tick,
               "When a live stream has been silent this long, move the clock on by as much");
  add_duration(app, "--max-time-jump", options.max_time_jump,
               "A time further ahead of the clock is a bad line");
  add_choice<bool>(app, "--on-bad-line", options.skip_bad_lines, {{"stop", false}, {"skip", true}},
                   "Stop the run, or skip and count it [stop for a file, skip for a live stream]");
}

void add_run_options(CLI::App& app, RunOptions& options, std::optional<int>& threads,
                     std::optional<int>& writers) {
  app.option_defaults()->group("Input");
  app.add_option("--graph", options.graph, "Starting graph: a file, or rmat:scale=S,edge-factor=F,seed=K")
      ->type_name("SRC");
  app.add_option("--stream", options.streams,
                 "Changes: a file, a FIFO, -, tcp://HOST:PORT or rmat:changes=N,delete-share=P; repeatable")
      ->type_name("SRC");
  add_input_options(app, options);

  app.option_defaults()->group("Ingest");
  add_count(app, "--batch", options.batch,
            fmt::format("Most changes in a batch, over all ranks [{}]", options.batch));
  app.add_option("--writers", writers, "Threads that ingest, on each rank [from the rank's cores]")
      ->type_name("N");
  app.add_option("--rate", options.rate, "Replay at R changes per second [flat out]")->type_name("R");
  add_count(app, "--limit", options.limit, "Stop after this position");
  add_duration(app, "--step", options.step,
               "Run one round of each analysis at every multiple of T in the data's time");
  app.add_flag("--sync", options.sync, "The classical baseline: wait for every analysis after each batch");

  app.option_defaults()->group("Analyses");
  app.add_option("-a,--analyze", options.analyses, "An analysis; repeatable")
      ->type_name("NAME[:key=value,...]");
  app.add_option("--threads", threads, "Workers for each analysis and rank [from the rank's cores]")
      ->check(CLI::Range(1, kMostThreads).description(""))
      ->type_name("N");
  add_count(app, "--log-limit", options.log_limit,
            fmt::format("Most changes that a tracker may be behind [{}]", options.log_limit));
  add_choice<WhenBehind>(
      app, "--when-behind", options.when_behind, {{"wait", WhenBehind::wait}, {"skip", WhenBehind::skip}},
      "When one that alerts is that far behind, ingest waits for it, or it skips ahead [wait]");

  app.option_defaults()->group("Output");
  app.add_option("--out", options.out, "Write events.jsonl and each final result here")->type_name("DIR");
  app.add_flag("--keep-rounds", options.keep_rounds, "Also write every round's result");
  app.add_flag("--brief", options.brief, "At most ten result events a second, without the keys of round 0");
  app.add_flag("--trace", options.trace, "Report every batch");
  add_long_run_options(app, options);
}

}  // namespace freshet
