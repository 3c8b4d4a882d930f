// Each vertex's degree, or its in- and out-degree; with weights, their sums.
#pragma once

#include <freshet/round.hpp>

namespace freshet {

struct DegreeKeys {
  bool weighted;
  std::optional<double> above;
  Side side;
  bool exact;
};

std::unique_ptr<Analysis> make_live_degree(bool weighted);
std::unique_ptr<Analysis> make_tracked_degree(DegreeKeys const& keys);

// `degree(v, side)` is asked only for Side::out in an undirected graph.
template <class Degree>
Table degree_table(Round& round, Degree const& degree) {
  auto const column = [&](char const* title, Side side) {
    return round.column(title, [&](Owned v) { return degree(v, side); });
  };
  if (!round.directed()) return {round.vertex_column(), column("degree", Side::out)};
  return {round.vertex_column(), column("in", Side::in), column("out", Side::out)};
}

}  // namespace freshet
