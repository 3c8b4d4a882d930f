// A run's analyses, checked against each other.
#pragma once

#include <vector>

#include "comm/group.hpp"
#include "engine/options.hpp"
#include "kernels/catalog.hpp"

namespace freshet {

// Collective. Throws UsageError.
std::vector<AnalysisPlan> plan_analyses(Group& group, RunOptions const& options,
                                        std::vector<Kind> const& kinds);

}  // namespace freshet
