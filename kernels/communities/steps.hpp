// The steps that improve a Partition. All are collective.
#pragma once

#include "kernels/communities/partition.hpp"

namespace freshet::communities {

// Moves single vertices to neighbouring communities. Keep it between rounds.
class Mover {
 public:
  explicit Mover(Partition& partition) : partition_(partition), scratch_(partition.round().team().size()) {}

  // Starts with these vertices, and goes on with those that their moves make restless.
  void settle(std::vector<Owned> restless);

 private:
  struct Scratch {
    Tally<Community> edges;
    std::vector<Move> moves;
  };

  void take_turn(std::span<Owned const> vertices);
  void consider(Scratch& scratch, Rows& rows, Owned v) const;

  Partition& partition_;
  PerWorker<Scratch> scratch_;
  std::uint64_t sweeps_ = 0;
};

// If the graph of the communities has at most `most_edges`, clusters it on one rank and returns true.
bool cluster_gathered(Partition& partition, std::uint64_t most_edges);

// One sweep in which whole communities join a neighbour. Returns whether any did.
bool merge_communities(Partition& partition, std::uint64_t seed);

// The connected pieces of the communities.
struct Pieces {
  PerVertex<VertexId> leaders;  // a member of each vertex's and ghost's piece
  std::int64_t inside = 0;      // this rank's halves within one
};
Pieces find_pieces(Partition const& partition);

}  // namespace freshet::communities
