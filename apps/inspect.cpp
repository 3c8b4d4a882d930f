// freshet inspect
#include <fmt/format.h>

#include <freshet/inspect.hpp>

#include "commands.hpp"
#include "text.hpp"

namespace freshet {

ExitStatus execute(InspectCommand const& command) {
  Inspection const found = inspect(command.source, command.options);
  if (command.json) return execute(PrintCommand{to_json(found)});
  fmt::print("Reading  {}: {}\n", printable(found.reading.source), printable(found.reading.spelling()));
  for (char const* heading = "First"; Inspection::Change const& change : found.first) {
    fmt::print("{:<8} {} {} {} {}{}{}\n", std::exchange(heading, ""), change.op == Op::remove ? '-' : '+',
               printable(change.source), found.reading.directed ? "->" : "--", printable(change.target),
               change.weight == 1 ? "" : fmt::format(", weight {}", change.weight),
               change.time ? ", at " + date(*change.time) : "");
  }
  if (found.earliest && found.latest) {
    fmt::print("Times    {} to {}, {}\n", date(*found.earliest), date(*found.latest),
               found.out_of_order == 0 ? "in order" : grouped(found.out_of_order) + " out of order");
  } else {
    fmt::print("Times    none\n");
  }
  fmt::print("Counts   {}, {}, {}, {}, {}{}\n", counted(found.changes, "change"),
             counted(found.deletions, "deletion"), counted(found.repeats, "repeat"),
             counted(found.comments, "comment"), counted(found.bad_lines, "bad line"),
             found.left_out > 0 ? fmt::format(", {} left out", grouped(found.left_out)) : "");
  for (std::string const& notice : found.notices) fmt::print("Notice   {}\n", printable(notice));
  return kDone;
}

}  // namespace freshet
