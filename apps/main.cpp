// The freshet command.
#include <csignal>

#include <fmt/core.h>

#include "apps/commands.hpp"
#include "comm/world.hpp"

namespace freshet {
namespace {

ExitStatus dispatch(Command const& command, Group& group) {
  auto const run = [&]<class Which>(Which const& which) {
    if constexpr (std::is_same_v<Which, RunCommand>) {
      return execute(which, group);
    } else {
      return group.is_root() ? execute(which) : kDone;
    }
  };
  return std::visit(run, command);
}

ExitStatus run_command(int argc, char const* const* argv) {
  World const world;
  Group group = World::group();
  ExitStatus status = kDone;
  try {
    group.together([&] { status = group.max(dispatch(parse_command_line(argc, argv), group)); });
  } catch (SharedFailure const& failure) {
    if (group.is_root()) fmt::print(stderr, "freshet: {}\n", failure.what());
    status = failure.is_usage() ? kWrongUsage : kFailed;
  }
  return status;
}

}  // namespace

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
  std::fprintf(stderr, "freshet: %s\n", error.what());
  return freshet::kFailed;
}
