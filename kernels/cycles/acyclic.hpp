// The vertices that are on no cycle at any position of a tracker's round.
#pragma once

#include "kernels/graph/changed_edges.hpp"

namespace freshet::cycles {

// Collective. Peels off the owned vertices that no edge enters, again and again, and likewise those that none
// leaves, in the graph of all edges that the round has had. It reads each row at most twice, and may miss
// some.
PerVertex<bool> find_acyclic(Round& round, ChangedEdges const& changed);

}  // namespace freshet::cycles
