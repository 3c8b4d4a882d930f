// The connected pieces of a partition's communities.
#pragma once

#include "kernels/communities/partition.hpp"

namespace freshet::communities {

struct Pieces {
  PerVertex<VertexId> leaders;  // a member of each vertex's and ghost's piece
  std::int64_t inside = 0;      // this rank's halves within one
};

// Collective.
Pieces find_pieces(Partition const& partition);

}  // namespace freshet::communities
