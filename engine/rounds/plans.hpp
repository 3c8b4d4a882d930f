// A run's analyses, checked against each other.
#pragma once

#include <vector>

#include <freshet/group.hpp>
#include <freshet/options.hpp>

#include "kernels/rounds/plan.hpp"

namespace freshet {

// Collective. Throws UsageError.
std::vector<AnalysisPlan> plan_analyses(Group& group, RunOptions const& options,
                                        std::vector<Kind> const& kinds);

}  // namespace freshet
