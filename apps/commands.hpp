// The subcommands. Each returns an exit status, or throws Error.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <freshet/group.hpp>
#include <freshet/io.hpp>
#include <freshet/options.hpp>

namespace freshet {

enum ExitStatus : int { kDone = 0, kFailed = 1, kWrongUsage = 2, kStoppedEarly = 3 };

struct RunCommand {
  RunOptions options;
  bool picks_writers = true;  // by the rank's cores, since the option is not given
  bool picks_threads = true;
  bool json = false;
  double output_timeout = 60;
};

struct InspectCommand {
  std::string source;
  RunOptions options;
  bool json = false;
};

struct GenerateCommand {
  RmatOptions options;
  std::string graph;
  std::string stream;
};

struct VerifyCommand {
  std::string directory;
};

struct ReportCommand {
  std::vector<std::string> directories;
};

struct LabCommand {};

// --help and --version.
struct PrintCommand {
  std::string text;
};

using Command = std::variant<RunCommand, InspectCommand, GenerateCommand, VerifyCommand, ReportCommand,
                             LabCommand, PrintCommand>;

// Throws UsageError.
Command parse_command_line(int argc, char const* const* argv);

// All ranks run this one, and rank 0 alone the others.
ExitStatus execute(RunCommand command, Group& group);
ExitStatus execute(InspectCommand const& command);
ExitStatus execute(GenerateCommand const& command);
ExitStatus execute(VerifyCommand const& command);
ExitStatus execute(ReportCommand const& command);
ExitStatus execute(LabCommand const& command);
ExitStatus execute(PrintCommand const& command);

// A line on standard error, in one write, so that a launcher cannot tear it.
void tell(std::string const& message);

}  // namespace freshet
