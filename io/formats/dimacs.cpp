// DIMACS files: `p sp VERTICES ARCS` with lines `a u v length`, or `p edge VERTICES EDGES` with `e u v`.
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/entries.hpp"
#include "io/formats/fields.hpp"

namespace freshet {

std::unique_ptr<Format> open_dimacs(Reading const& /*reading*/, Head& head) {
  constexpr std::string_view comments =
      "c#%nvd";  // the last three describe vertices, or how the graph was made
  auto const line = head.take_content(comments);
  if (!line) return nullptr;
  std::string_view rest = *line;
  std::string_view const problem = take_word(rest) == "p" ? take_word(rest) : "";
  if (problem == "sp" || problem == "max")
    return std::make_unique<Entries>(EntryShape{comments, "a", true}, true, rest);
  if (problem == "edge" || problem == "edges" || problem == "clq" || problem == "col") {
    int const mirror = head.spec.directed.value_or(false) ? 1 : 0;
    return std::make_unique<Entries>(EntryShape{comments, "e", false, mirror}, false, rest);
  }
  throw Error(
      fmt::format("{} is not the DIMACS header `p sp VERTICES ARCS` or `p edge VERTICES EDGES`; "
                  "`{} edges` reads an edge list",
                  shown(*line), format_option(head.spec)));
}

}  // namespace freshet
