// `community=`: analyses that pick their vertices from the run's `communities`.
#pragma once

#include "kernels/rounds/plan.hpp"

namespace freshet {

// Sets the plan's `lead`, if it is of `communities` and does not itself follow one.
void prepare_to_lead(AnalysisPlan& plan);

}  // namespace freshet
