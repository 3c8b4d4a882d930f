// freshet lab
#include <fmt/format.h>

#include <freshet/lab.hpp>
#include <freshet/team.hpp>

#include "commands.hpp"
#include "text.hpp"

namespace freshet {
namespace {

void print_exhibit(std::string_view title, std::string_view lesson,
                   std::optional<lab::Exhibit> const& exhibit) {
  if (!exhibit) throw Error(fmt::format("the lab found no example for '{}'", title));
  fmt::print("\n{} (found in {})\n  {}\n{}", title, counted(exhibit->trials, "trial"), lesson,
             lab::tell(exhibit->experiment, exhibit->trial));
}

}  // namespace

ExitStatus execute(LabCommand const& /*command*/) {
  KokkosRuntime const kokkos;
  fmt::print(
      "ONE CHANGE EXPOSES AN INVALID ALGORITHM\n\n"
      "Each of these is right on a quiet graph. The lab lands a change between its reads, until the\n"
      "result fits neither the graph with the change nor the graph without it. \"Reads\" lists the\n"
      "vertices whose rows were read, in order, with [1] where change 1 landed.\n");
  for (lab::Invalid const& algorithm : lab::invalid_algorithms()) {
    print_exhibit(algorithm.title, algorithm.flaw, lab::expose(algorithm));
  }

  fmt::print(
      "\nA VALID RESULT NEED NOT MATCH ANY ONE MOMENT\n\n"
      "These are Freshet's own kernels. Each result is right for the starting graph with some of the\n"
      "changes, as promised, and yet the stream never passed through that graph.\n");
  constexpr std::string_view kLesson = "It holds an edge that went and one that came later.";
  print_exhibit("A BFS tree", kLesson, lab::find_valid_but_never_true("bfs:source=a,mode=live"));
  print_exhibit("A subgraph", kLesson, lab::find_valid_but_never_true("subgraph"));
  return kDone;
}

}  // namespace freshet
