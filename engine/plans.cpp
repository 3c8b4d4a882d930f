#include "engine/plans.hpp"

#include <fmt/format.h>

#include "engine/inputs.hpp"

namespace freshet {
namespace {

// community= follows the first `communities` that does not itself follow one.
void mark_followed(std::vector<AnalysisPlan>& plans) {
  auto const follows = [](AnalysisPlan const& plan) { return plan.selection.community.has_value(); };
  auto const follower = std::ranges::find_if(plans, follows);
  if (follower == plans.end()) return;
  auto const followed = std::ranges::find_if(
      plans, [&](AnalysisPlan const& plan) { return plan.kind == "communities" && !follows(plan); });
  if (followed == plans.end()) {
    throw UsageError(
        fmt::format("{}: community= needs the run's communities; add -a communities", follower->label));
  }
  followed->followed = true;
}

}  // namespace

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
  mark_followed(plans);
  return plans;
}

}  // namespace freshet
