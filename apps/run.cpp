// freshet run
#include <cstdio>

#include <fmt/format.h>
#include <malloc.h>

#include <freshet/engine.hpp>
#include <freshet/group.hpp>
#include <freshet/io.hpp>
#include <freshet/team.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "placement.hpp"
#include "signals.hpp"
#include "text.hpp"

namespace freshet {
namespace {

// It joins what it has of a rank's line to the rank's next output, even on the other stream.
bool launcher_mixes_streams() {
  return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr && MpiRuntime::library().starts_with("Open MPI v5.");
}

// What an event has to say on standard error.
std::optional<std::string> complaint(Event const& event) {
  if (auto const* const notice = std::get_if<NoticeEvent>(&event))
    return notice->source ? std::nullopt : std::optional(notice->message);
  auto const* const trouble = std::get_if<TroubleEvent>(&event);
  if (trouble == nullptr) return std::nullopt;
  return fmt::format("{} {}{}", trouble->analysis,
                     trouble->kind == TroubleEvent::Kind::error ? "failed: " : "", trouble->message);
}

// Left alone, malloc lets each thread's arena keep the most that it has ever held. Analyses that start anew
// after each reclaiming would raise the sum of those for hours.
void keep_little_free_memory() {
  constexpr int kMostKept = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, kMostKept);
  mallopt(M_TRIM_THRESHOLD, kMostKept);
}

}  // namespace

ExitStatus execute(RunCommand command, Group& group) {
  RunOptions& options = command.options;
  if (options.graph.empty() && options.streams.empty()) {
    throw UsageError("there is nothing to read; give --graph SRC, --stream SRC or both");
  }
  if (options.drop_isolated.value_or(options.window || options.resume)) keep_little_free_memory();
  std::ranges::replace(options.alerts, "/dev/stdout", "-");
  bool const prints_alerts = std::ranges::count(options.alerts, "-") > 0;
  if (prints_alerts && command.json)
    throw UsageError("--json and --alerts - both write to standard output; --out DIR keeps the events");
  bool const saves = !options.checkpoint.empty();
  std::atomic<bool>& stop = stop_on_signals(saves, group.size() == 1);
  Host host{.pushes = false, .stop = &stop};
  Cores const cores = Cores::find();
  int const analyses = static_cast<int>(options.analyses.size());
  bool const streaming = !options.streams.empty();
  if (command.picks_writers) options.writers = group.min(cores.writers(streaming && analyses > 0));
  int const ingesting = streaming ? options.writers : 0;
  if (command.picks_threads) options.threads = group.min(cores.workers(analyses, ingesting));

  Console console(prints_alerts ? std::nullopt : terminal_width());
  // A terminal that hangs up, or a reader that leaves, must not cost the run its checkpoint.
  std::exception_ptr lost_output;
  std::atomic<bool> has_lost_output = false;
  host.has_lost_output = &has_lost_output;
  std::string text;
  host.after_events = [&] {
    try {
      if (!lost_output) write_standard_output(text, command.output_timeout);
    } catch (Error const&) {
      if (!saves) throw;
      lost_output = std::current_exception();
      has_lost_output = stop = true;
    }
    text.clear();
  };
  host.listener = [&, print = host.after_events,
                   is_quiet = command.json && launcher_mixes_streams()](Event const& event) {
    auto message = is_quiet ? std::nullopt : complaint(event);
    if (std::holds_alternative<StartEvent>(event))
      message = cores.advice(analyses * options.threads + ingesting);
    if (message) {
      text += console.clear();
      print();
      tell(*message);
    }
    if (!prints_alerts) return command.json ? append_json(event, text) : void(text += console.show(event));
    if (!std::holds_alternative<AlertEvent>(event)) std::fputs(console.show(event).c_str(), stderr);
  };
  KokkosRuntime const kokkos;
  Summary const summary = Engine(MPI_COMM_WORLD, options, std::move(host)).finish();
  if (lost_output) std::rethrow_exception(lost_output);
  if (summary.stopped && saves) return kStoppedEarly;
  return summary.failed_analyses > 0 ? kFailed : kDone;
}

}  // namespace freshet
