// Follows parents across the ranks, for many paths at once.
#pragma once

#include <freshet/round.hpp>

namespace freshet {

struct TraceStart {
  std::optional<VertexId> vertex;  // or else the path is to be empty
  Position position{};
};
// For an owned vertex that has a path at that position: its parent, and the time and weight of their edge. A
// root is its own parent.
using StepAt = FunctionRef<PathStep(Owned, Position)>;
using Paths = std::vector<std::vector<PathStep>>;

// Collective. For each of rank 0's starts, its path up to a root, with both ends. The other ranks give none.
// Nothing if that takes more steps than allowed.
std::optional<Paths> trace_paths(Round& round, std::span<TraceStart const> starts, StepAt step_at,
                                 std::size_t most_steps = SIZE_MAX);

}  // namespace freshet
