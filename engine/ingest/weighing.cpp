#include "engine/ingest/weighing.hpp"

#include <freshet/error.hpp>

namespace freshet {

// Where analyses are likely to be added, the sums are kept for them.
Repeat first_repeat(RunOptions const& options, Needs needs, bool takes_pushes) {
  bool const awaits_analyses = !options.http_token_file.empty() || (takes_pushes && options.analyses.empty());
  return next_repeat(options, needs, awaits_analyses ? Repeat::events : Repeat::last, false);
}

Repeat next_repeat(RunOptions const& options, Needs needs, Repeat in_force, bool has_repeated_event) {
  Repeat const wanted = options.repeat.value_or(needs.lengths   ? Repeat::last
                                                : needs.amounts ? Repeat::events
                                                                : in_force);
  if (wanted == in_force || !has_repeated_event) return wanted;
  throw Error(
      wanted == Repeat::last
          ? "this run has added up the weights of repeated events, and sums are no lengths; to have both, "
            "run with --repeat events"
          : "this run has kept only the last weight of repeated events, since no analysis needed their sums; "
            "give weighted=false, or run with --repeat last, or from the start with --repeat events");
}

WeightLimits limits_for(Needs needs, Repeat repeat) {
  return {!needs.nonnegative ? WeightLimits::kAny
          : needs.amounts    ? WeightLimits::kLeastAmount
                             : 0,
          adds_up(repeat) || needs.amounts || needs.lengths};
}

}  // namespace freshet
