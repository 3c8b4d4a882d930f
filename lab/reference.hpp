// A check for an analysis of your own, from a serial version of it.
#pragma once

#include <map>

#include "lab/experiment.hpp"

namespace freshet::lab {

// A number for each vertex that has a row, by name.
using Values = std::map<std::string, double>;

// Accepts a result if, on some graph that its positions allow, `reference` gives its second column. It tries
// every such graph, so it suits the lab's few changes and not a long stream.
Check against(std::function<Values(verify::Graph const&)> reference, double tolerance = 1e-9);

}  // namespace freshet::lab
