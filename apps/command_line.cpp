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
#include "run_options.hpp"

namespace freshet {
namespace {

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

void add_run_command(CLI::App& app, RunCommand& command) {
  add_run_options(app, command.options);
  app.option_defaults()->group("Output");
  app.add_flag("--json", command.json, "Print the events, in place of progress and a summary");
  add_option(
      app, {.name = "output-timeout", .value = "T", .help = "Fail if standard output stalls this long [60s]"},
      command.output_timeout);
  app.parse_complete_callback([&] {
    command.picks_threads = app.count("--threads") == 0;
    command.picks_writers = app.count("--writers") == 0;
  });
  app.footer(describe_analyses());
}

void add_generate_options(CLI::App& app, GenerateCommand& command) {
  RmatOptions& options = command.options;
  auto const add_count = [&](char const* name, std::uint64_t& count, char const* help) {
    return add_option(app, {.name = name, .value = "N", .help = help}, count);
  };
  add_count("scale", options.scale, "Vertices are numbered below 2^N")->required();
  add_count("edge-factor", options.edge_factor, "Lines of the graph for each vertex [16]");
  add_count("changes", options.changes, "Length of the stream");
  app.add_option("--delete-share", options.delete_share, "Share of the changes that delete [0.0625]")
      ->type_name("P");
  add_count("seed", options.seed, "The same seed gives the same files [1]");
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
  if (argc > 2) run.options.arguments.assign(argv + 2, argv + argc);
  add_run_command(add("run", "Ingest a stream of changes, and analyse the graph meanwhile", run), run);
  InspectCommand inspect;
  CLI::App& inspecting = add("inspect", "Say how a source would be read, and what it holds", inspect);
  inspecting.add_option("SRC", inspect.source, "As for --stream")->required();
  add_run_options(inspecting, inspect.options, [](Option const& option) {
    return option.group == Option::Group::input || option.name == "limit";
  });
  inspecting.add_flag("--json", inspect.json, "Print one JSON object");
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
    throw UsageError(fmt::format("{} (see --help)", describe(error)));
  }
  if (app.get_subcommands().empty()) throw UsageError("say what to do, as in `freshet run`; see --help");
  return chosen;
}

}  // namespace freshet
