// The freshet command.
#include <csignal>
#include <cstdio>

#include <fmt/format.h>

#include <freshet/group.hpp>
#include <freshet/text.hpp>

#include "commands.hpp"
#include "placement.hpp"

namespace freshet {
namespace {

ExitStatus fail(char const* message, bool usage) {
  tell(message);
  return usage ? kWrongUsage : kFailed;
}

ExitStatus run_on_all_ranks(RunCommand const& command) {
  MpiRuntime const world;
  Group group = MpiRuntime::world();
  ExitStatus status = kDone;
  try {
    group.together([&] { status = group.max(execute(command, group)); });
  } catch (SharedFailure const& failure) {
    if (group.is_root()) return fail(failure.what(), failure.is_usage());
    status = failure.is_usage() ? kWrongUsage : kFailed;
  }
  return status;
}

// Only `run` starts MPI, which cannot be done in every step of a batch job.
ExitStatus run_command(int argc, char const* const* argv) try {
  auto const run = []<class Which>(Which const& which) {
    if constexpr (std::is_same_v<Which, RunCommand>) {
      return run_on_all_ranks(which);
    } else {
      return is_later_rank() ? kDone : execute(which);
    }
  };
  return std::visit(run, parse_command_line(argc, argv));
} catch (UsageError const& error) {
  // If a later rank failed, the launcher could end the first before it had said why.
  return is_later_rank() ? kDone : fail(error.what(), true);
} catch (std::bad_alloc const&) {
  return fail("out of memory", false);
}

}  // namespace

void tell(std::string const& message) {
  std::fputs(("freshet: " + printable(message) + "\n").c_str(), stderr);
}

ExitStatus execute(PrintCommand const& command) {
  fmt::print("{}", command.text);
  return kDone;
}

}  // namespace freshet

int main(int argc, char** argv) try {
  // A closed pipe and a file past its size limit are then failed writes, with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return freshet::run_command(argc, argv);
} catch (std::exception const& error) {
  return freshet::fail(error.what(), false);
}
