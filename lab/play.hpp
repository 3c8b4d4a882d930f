// Runs the real rounds of an analysis, while the writers take their steps between its reads.
#pragma once

#include <freshet/lab.hpp>

#include "lab/lockstep.hpp"

namespace freshet::lab {

// The same arguments give the same trial. `ranks` has as many as the experiment. Throws UsageError.
Trial play(Experiment const& experiment, Schedule schedule, Lockstep& ranks);

}  // namespace freshet::lab
