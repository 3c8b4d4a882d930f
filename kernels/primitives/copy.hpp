// The valid copy: one rank's part of a subgraph that no longer changes, as a Kokkos CSR.
//
// It keeps the store's indices, so the round's halo serves it too. Both halves of each edge are in it.
#pragma once

#include <array>

#include "kernels/primitives/rows.hpp"

namespace freshet {

class Round;

struct Csr {
  Array<std::size_t> offsets;  // one for each owned vertex, and one more
  Array<Vertex> neighbours;
  Array<double> weights;  // empty in a run without weights

  [[nodiscard]] WeightedNeighbours row(Owned v) const {
    std::size_t const from = offsets[v.index];
    std::size_t const to = offsets[v.index + 1];
    return {neighbours.slice(from, to), weights.size() > 0 ? weights.slice(from, to) : std::span<double>()};
  }
};

struct Copy {
  bool directed = false;
  PerVertex<bool> picked;     // the subgraph's vertices; the rows of the others are empty
  std::array<Csr, 2> sides;   // an undirected copy has only the first
  std::int64_t vertices = 0;  // over all ranks
  std::int64_t edges = 0;

  [[nodiscard]] Csr const& rows(Side side) const { return sides[directed && side == Side::in ? 1 : 0]; }
};

// Collective. The subgraph that `picked` induces, from one pass over the live graph, and closes the
// round. Only the owned vertices' marks need be set.
Copy take_copy(Round& round, PerVertex<bool> picked);

class CopiedRows final : public Rows {
 public:
  explicit CopiedRows(Copy const& copy) : Rows(copy.directed), copy_(copy) { set_cover(copy.picked.cover()); }

  Neighbours row(Owned v, Side side) override { return copy_.rows(side).row(v).vertices; }
  std::uint32_t degree(Owned v, Side side) override {
    return static_cast<std::uint32_t>(row(v, side).size());
  }

 private:
  Copy const& copy_;
};

}  // namespace freshet
