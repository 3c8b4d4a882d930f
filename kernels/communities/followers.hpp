// `community=`: analyses that pick their vertices from the run's `communities`.
#pragma once

#include <span>

#include "kernels/rounds/plan.hpp"

namespace freshet {

// They follow the first `communities` that does not itself follow one. Throws UsageError if there is none.
void connect_followers(std::span<AnalysisPlan> plans);

}  // namespace freshet
