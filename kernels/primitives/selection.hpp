// Picks the vertices of a copy.
#pragma once

#include "kernels/catalog.hpp"
#include "kernels/primitives/round.hpp"

namespace freshet {

// Collective. Marks the owned vertices that are picked. Any set of vertices induces a valid subgraph,
// so it does no harm that the graph changes between the picking and the copy.
PerVertex<bool> pick_vertices(Round& round, Selection const& selection);

}  // namespace freshet
