// freshet generate
#include "commands.hpp"

namespace freshet {

ExitStatus execute(GenerateCommand const& command) {
  if (command.graph.empty() && command.stream.empty()) {
    throw UsageError("say where to write, with --graph FILE, --stream FILE or both");
  }
  if (command.graph == command.stream) throw UsageError("--graph and --stream are the same file");
  if (!command.stream.empty() && command.options.changes == 0) throw UsageError("--stream needs --changes N");
  write_rmat(command.options, command.graph, command.stream);
  return kDone;
}

}  // namespace freshet
