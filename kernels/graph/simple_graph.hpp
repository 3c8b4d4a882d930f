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
  // The changes to a stretch of the rows.
  struct Part {
    std::vector<LoggedHalf> halves;
    std::vector<ChangedRow> rows;
    std::vector<Vertex> gained;
    std::vector<Vertex> lost;
    RowLookup lookup;
  };

  [[nodiscard]] std::vector<std::int32_t> divide_rows() const;
  void take_rows(Part& part, ExactRows& rows, OwnedRange stretch) const;
  void take_row(Part& part, ExactRows& rows, std::span<LoggedHalf const> halves) const;
  // +1, -1 or 0, from all the round's halves between two vertices.
  [[nodiscard]] int net_effect(RowLookup const& lookup, std::span<LoggedHalf const> halves) const;

  Round& round_;
  PerVertex<std::uint32_t> degrees_;
  std::int64_t halves_ = 0;
  PerWorker<Part> parts_;
  std::vector<ChangedRow> rows_;
};

}  // namespace freshet
