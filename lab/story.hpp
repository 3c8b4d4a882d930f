// A trial in words.
#pragma once

#include "lab/experiment.hpp"

namespace freshet::lab {

// A few indented lines: the graph, the changes, when they landed, the last result, and the verdict's reason.
std::string tell(Experiment const& experiment, Trial const& trial);

}  // namespace freshet::lab
