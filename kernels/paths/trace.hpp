// Follows parents across the ranks, for many paths at once.
#pragma once

#include <freshet/round.hpp>

namespace freshet {

struct TraceStart {
  Owned vertex;
  Position position;
};
// A vertex's parent at a position, and the time of their edge. A root is its own.
using ParentAt = FunctionRef<PathStep(Owned, Position)>;

// Collective. For each start, its path up to a root, with both ends.
std::vector<std::vector<PathStep>> trace_paths(Round& round, std::span<TraceStart const> starts,
                                               ParentAt parent_at);

}  // namespace freshet
