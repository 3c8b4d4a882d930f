// A round's alerts, which lie spread over the ranks, as events on rank 0.
#pragma once

#include <freshet/events.hpp>
#include <freshet/group.hpp>

#include "partition/name_table.hpp"

namespace freshet {

// Collective. In the order of their positions. `common` has what an alert does not say itself, and `latency`
// gives that of one with a position of its own.
std::vector<AlertEvent> gather_alerts(Group& group, NameTable const& names, std::vector<Alert> alerts,
                                      std::vector<PathStep> steps, AlertEvent const& common,
                                      FunctionRef<double(Position)> latency);

}  // namespace freshet
