#include "engine/rounds/plans.hpp"

#include <fmt/format.h>

#include "engine/ingest/inputs.hpp"
#include "kernels/communities/followers.hpp"

namespace freshet {

std::vector<AnalysisPlan> plan_analyses(Group& group, RunOptions const& options,
                                        std::vector<Kind> const& kinds) {
  std::vector<AnalysisPlan> plans;
  for (std::string const& text : options.analyses) {
    AnalysisPlan plan =
        plan_analysis(text, kinds, [&](std::string const& path) { return read_names(group, path); });
    if (std::ranges::count(plans, plan.label, &AnalysisPlan::label) > 0) {
      throw UsageError(
          fmt::format("two analyses are called '{}'; give one another name with as=LABEL", plan.label));
    }
    if (plan.witness && options.out.empty()) {
      throw UsageError(fmt::format("{}: witness=true writes files, so it needs --out DIR", plan.label));
    }
    plans.push_back(std::move(plan));
  }
  connect_followers(plans);
  return plans;
}

}  // namespace freshet
