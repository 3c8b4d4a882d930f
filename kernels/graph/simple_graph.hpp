// For analyses that ignore direction: the degrees of the graph in which u→v and v→u are one edge, and
// the net effect of a round's changes on that graph.
#pragma once

#include "kernels/graph/row_lookup.hpp"

namespace freshet {

// The neighbours that a vertex has and had not in the round before, and the reverse.
struct ChangedRow {
  Owned vertex;
  Neighbours gained;
  Neighbours lost;
};

class SimpleGraph {
 public:
  // Collective. Counts the degrees.
  explicit SimpleGraph(Round& round);

  // Collective. Takes in Round::changes(). Returns the rows that differ, in order, valid until the next call.
  std::span<ChangedRow const> update();

  // Of the owned vertices. The ghosts' places are for the caller to fill.
  [[nodiscard]] PerVertex<std::uint32_t> const& degrees() const { return degrees_; }
  // Twice the edges, over all ranks.
  [[nodiscard]] std::int64_t halves() const { return halves_; }

 private:
  void take_row(std::span<LoggedHalf const> halves);
  // +1, -1 or 0, from all the round's halves between two vertices.
  [[nodiscard]] int net_effect(std::span<LoggedHalf const> halves) const;

  Round& round_;
  PerVertex<std::uint32_t> degrees_;
  std::int64_t halves_ = 0;
  std::vector<ChangedRow> rows_;
  std::vector<Vertex> gained_;
  std::vector<Vertex> lost_;
  RowLookup lookup_;
};

}  // namespace freshet
