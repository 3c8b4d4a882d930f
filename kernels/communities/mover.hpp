// Moves single vertices to neighbouring communities. Keep it between rounds.
#pragma once

#include "kernels/communities/partition.hpp"

namespace freshet::communities {

class Mover {
 public:
  explicit Mover(Partition& partition) : partition_(partition), scratch_(partition.round().team().size()) {}

  // Collective. Starts with these vertices, and goes on with those that their moves make active.
  // Returns those that moved, some more than once.
  std::vector<Owned> settle(std::vector<Owned> active);

 private:
  struct Scratch {
    SparseSums<Community> edges;
    std::vector<Move> moves;
  };

  void take_turn(std::span<Owned const> vertices, std::vector<Owned>& moved);
  void consider(Scratch& scratch, Owned v, Neighbours row, RowUnits units) const;

  Partition& partition_;
  PerWorker<Scratch> scratch_;
  std::uint64_t sweeps_ = 0;
};

}  // namespace freshet::communities
