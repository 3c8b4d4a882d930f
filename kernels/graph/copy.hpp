// Takes a valid copy, and reads it.
#pragma once

#include <freshet/rows.hpp>

namespace freshet {

class Round;

// Collective. The subgraph that `picked` induces, from one pass over the live graph, and closes the
// round. Only the owned vertices' marks need be set. Under --drop-isolated, one without an edge in the copy
// stays only if the copy is of a part, and it has an edge in the graph.
Copy take_copy(Round& round, PerVertex<bool> picked, bool is_whole, bool with_times = false);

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
