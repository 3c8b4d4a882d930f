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

std::unique_ptr<Analysis> make_live_degree(DegreeKeys const& keys);
std::unique_ptr<Analysis> make_tracked_degree(DegreeKeys const& keys);

// The result's fields, which a checker needs to know what ranks the rows.
inline Facts degree_facts(Round const& round, DegreeKeys const& keys) {
  Facts all;
  if (keys.above) all.emplace_back("above", *keys.above);
  if (round.directed() && (keys.above || keys.side == Side::out))
    all.emplace_back("side", std::string(keys.side == Side::in ? "in" : "out"));
  if (keys.above && keys.exact) all.emplace_back("exact", true);
  return all;
}

// `degree(v, side)` is asked only for Side::out in an undirected graph.
template <class Degree>
Table degree_table(Round& round, Side ranking, Degree const& degree) {
  auto const column = [&](char const* title, Side side) {
    return round.column(title, [&](Owned v) { return degree(v, side); });
  };
  if (!round.directed()) return {round.vertex_column(), column("degree", Side::out)};
  Table table{round.vertex_column(), column("in", Side::in), column("out", Side::out)};
  table.back().ranks = ranking == Side::out;
  return table;
}

}  // namespace freshet
