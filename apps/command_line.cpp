// The options of every subcommand.
#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <freshet/events.hpp>
#include <freshet/group.hpp>
#include <freshet/io.hpp>
#include <freshet/kind.hpp>
#include <freshet/team.hpp>

#include "commands.hpp"

namespace freshet {
namespace {

constexpr int kMostThreads = 1024;

// CLI11 itself would read -1 as a huge count, and 010 as 8.
template <class Target>
CLI::Option* add_count(CLI::App& app, std::string const& name, Target& target, std::string const& help) {
  auto const read = [name, &target](std::string const& text) {
    auto const count = parse_count(text);
    if (!count) throw UsageError(fmt::format("{}: '{}' is not a whole number from 0 up", name, text));
    target = *count;
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("N");
}

template <class Target>
CLI::Option* add_duration(CLI::App& app, std::string const& name, Target& target, std::string const& help) {
  auto const read = [name, &target](std::string const& text) {
    try {
      target = parse_duration(text);
    } catch (UsageError const& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("T");
}

std::string describe_analyses() {
  std::string text = "Analyses, with their modes (the default first):\n";
  for (Kind const& kind : built_in_kinds()) {
    std::vector<char const*> modes(kind.modes.size());
    std::ranges::transform(kind.modes, modes.begin(), name_of);
    text += fmt::format("  {:<12} {:<18} {}\n", kind.name, fmt::format("{}", fmt::join(modes, ", ")),
                        kind.summary);
  }
  return text +
         "Each also takes mode=, as=LABEL, every=T, top=K, history=true and witness=true. In copy mode,\n"
         "vertices=FILE, around=NAME with hops=K, or community=NAME picks a subgraph.\n"
         "Lengths of time are seconds, or like 50ms, 90s, 15m, 1h, 7d.\n\n"
         "Example:\n  mpirun -n 4 freshet run --graph start.mtx --stream changes.txt -a pagerank --out "
         "results";
}

void add_input_options(CLI::App& app, RunOptions& options) {
  app.option_defaults()->group("Input");
  app.add_option("--graph", options.graph, "Starting graph: a file, or rmat:scale=S,edge-factor=F,seed=K")
      ->type_name("SRC");
  app.add_option("--stream", options.streams,
                 "Changes: a file, a FIFO, -, tcp://HOST:PORT or rmat:changes=N,delete-share=P; repeatable")
      ->type_name("SRC");
  auto* const directed = app.add_flag_callback(
      "--directed", [&] { options.directed = true; }, "Edges have a direction");
  app.add_flag_callback(
         "--undirected", [&] { options.directed = false; },
         "They have none; the default, unless the format says")
      ->excludes(directed);
  app.add_option("--columns", options.columns,
                 "Roles of the stream's columns, as src,dst,_,weight or src=SrcAddr,...")
      ->type_name("LIST");
  app.add_option("--graph-columns", options.graph_columns, "The same for the graph")->type_name("LIST");
  app.add_option("--format", options.format,
                 "The stream's format, where its name and first lines do not tell")
      ->type_name("F");
  app.add_option("--graph-format", options.graph_format, "The same for the graph")->type_name("F");
  add_duration(app, "--window", options.window, "Edges expire this long after their time");
  std::map<std::string, Repeat> const repeats{
      {"last", Repeat::last}, {"sum", Repeat::sum}, {"min", Repeat::min}, {"max", Repeat::max}};
  app.add_option_function<std::string>(
         "--repeat", [&options, repeats](std::string const& how) { options.repeat = repeats.at(how); },
         "An edge's weight, from its insertions within the window [last]")
      ->check(CLI::IsMember(repeats))
      ->type_name("");
  app.add_flag("--keep-times", options.keep_times,
               "Keep each edge's first and latest time, for an analysis that is added later");
  app.add_flag("--drop-isolated", options.drop_isolated, "A vertex exists only while it has an edge");
  add_duration(app, "--tick", options.tick,
               "When a live stream has been silent this long, move the clock on by as much");
  add_duration(app, "--max-time-jump", options.max_time_jump,
               "A time further ahead of the clock is a bad line");
  app.add_option_function<std::string>(
         "--on-bad-line", [&](std::string const& what) { options.skip_bad_lines = what == "skip"; },
         "Stop the run (the default), or skip and count it")
      ->check(CLI::IsMember({"stop", "skip"}))
      ->type_name("");
}

void add_long_run_options(CLI::App& app, RunOptions& options) {
  app.option_defaults()->group("Long runs");
  auto* const checkpoint =
      app.add_option("--checkpoint", options.checkpoint, "Save the graph here, at intervals and at the end")
          ->type_name("DIR");
  add_duration(app, "--checkpoint-every", options.checkpoint_every, "The interval [10m]")->needs(checkpoint);
  app.add_flag("--journal", options.journal,
               "Also write live changes there as they come, so that a crash loses none");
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
  app.add_option("--http-token-file", options.http_token_file,
                 "Let clients that send this file's line add and remove analyses")
      ->type_name("FILE");
}

void add_run_options(CLI::App& app, RunCommand& command) {
  RunOptions& options = command.options;
  add_input_options(app, options);

  app.option_defaults()->group("Ingest");
  add_count(app, "--batch", options.batch,
            fmt::format("Most changes in a batch, over all ranks [{}]", options.batch));
  app.add_option("--rate", options.rate, "Replay at R changes per second [flat out]")->type_name("R");
  add_count(app, "--limit", options.limit, "Stop after this position");
  add_duration(app, "--step", options.step,
               "Run one round of each analysis at every multiple of T in the data's time");
  app.add_flag("--sync", options.sync, "The classical baseline: wait for every analysis after each batch");

  app.option_defaults()->group("Analyses");
  app.add_option("-a,--analyze", options.analyses, "An analysis; repeatable")
      ->type_name("NAME[:key=value,...]");
  app.add_option("--threads", command.threads, "Workers for each analysis and rank [from the rank's cores]")
      ->check(CLI::Range(1, kMostThreads).description(""))
      ->type_name("N");
  add_count(app, "--log-limit", options.log_limit,
            fmt::format("Most unconsumed changes that a rank keeps for trackers [{}]", options.log_limit));

  app.option_defaults()->group("Output");
  app.add_option("--out", options.out, "Write events.jsonl and each final result here")->type_name("DIR");
  app.add_flag("--keep-rounds", options.keep_rounds, "Also write every round's result");
  app.add_flag("--json", command.json, "Print the events, in place of progress and a summary");
  app.add_flag("--brief", options.brief, "At most ten result events a second, without the keys of round 0");
  app.add_flag("--trace", options.trace, "Report every batch");
  add_duration(app, "--output-timeout", command.output_timeout,
               "Fail if standard output stalls this long [60s]");
  add_long_run_options(app, options);
  app.footer(describe_analyses());
}

void add_generate_options(CLI::App& app, GenerateCommand& command) {
  RmatOptions& options = command.options;
  add_count(app, "--scale", options.scale, "Vertices are numbered below 2^N")->required();
  add_count(app, "--edge-factor", options.edge_factor, "Lines of the graph for each vertex [16]");
  add_count(app, "--changes", options.changes, "Length of the stream");
  app.add_option("--delete-share", options.delete_share, "Share of the changes that delete [0.0625]")
      ->type_name("P");
  add_count(app, "--seed", options.seed, "The same seed gives the same files [1]");
  app.add_option("--graph", command.graph, "Where to write the graph; - for standard output")
      ->type_name("FILE");
  app.add_option("--stream", command.stream, "Where to write the stream")->type_name("FILE");
}

}  // namespace

Command parse_command_line(int argc, char const* const* argv) {
  CLI::App app("Freshet analyses a graph while the graph changes.", "freshet");
  app.set_version_flag("--version", [] {
    return fmt::format("freshet {}\n{}\n{}", version(), MpiRuntime::library(), KokkosRuntime::library());
  });
  app.require_subcommand(0, 1);
  Command chosen;
  auto const add = [&](char const* name, char const* help, auto& command) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&] { chosen = command; });
  };

  RunCommand run;
  add_run_options(add("run", "Ingest a stream of changes, and analyse the graph meanwhile", run), run);
  GenerateCommand generate;
  add_generate_options(add("generate", "Write an R-MAT graph and a stream of changes to it", generate),
                       generate);
  VerifyCommand verify;
  add("verify", "Replay a run's inputs, and check every result that it kept", verify)
      .add_option("DIR", verify.directory, "The run's --out folder")
      ->required();
  ReportCommand report;
  add("report", "Write report.html in the first DIR: timelines, rates, latencies and top vertices", report)
      .add_option("DIR", report.directories, "The --out folders of runs, which are shown side by side")
      ->required();
  LabCommand lab;
  add("lab", "Show how one change breaks an invalid algorithm, and what a valid one cannot promise", lab);

  try {
    app.parse(argc, argv);
  } catch (CLI::CallForVersion const& version) {
    return PrintCommand{fmt::format("{}\n", version.what())};
  } catch (CLI::Success const&) {
    return PrintCommand{app.help()};
  } catch (CLI::ParseError const& error) {
    throw UsageError(fmt::format("{} (see --help)", error.what()));
  }
  if (app.get_subcommands().empty()) throw UsageError("say what to do, as in `freshet run`; see --help");
  return chosen;
}

}  // namespace freshet
