// How a run's edges get their weights, where --repeat does not say: as its analyses need them.
//
// Events add up for an analysis that takes weights as amounts. But sums cost memory and are no lengths, so
// otherwise the last weight counts. Both ways give the same graph until an event comes for an edge that is
// there, and so long the run can go over from one to the other.
#pragma once

#include <freshet/group.hpp>
#include <freshet/options.hpp>

#include "io/source.hpp"
#include "io/weight_guard.hpp"

namespace freshet {

// For a run that starts from nothing. `takes_pushes` is whether it has a host that pushes changes.
Repeat first_repeat(RunOptions const& options, Needs needs, bool takes_pushes, bool files_have_weights);

// Whether events are to add up for the sake of alerts, where they have weights. Counts would not be worth it.
inline bool shows_sums(RunOptions const& options, Needs needs) {
  return !options.repeat && needs.shows_weights && !needs.lengths;
}

// For a run that has gone by `in_force` and now has these needs. Throws Error if it is too late for the way
// that they call for.
Repeat next_repeat(RunOptions const& options, Needs needs, Repeat in_force, bool has_repeated_event);

// Whether neither way serves all the analyses, and --repeat must say.
inline bool is_torn(RunOptions const& options, Needs needs) {
  return !options.repeat && needs.amounts && needs.lengths;
}

inline constexpr char const* kTorn =
    "rows with a time and no op are events, whose weights add up for some of the analyses, but are lengths "
    "for a shortest path; say what a repeated edge weighs, with --repeat last, sum, min or max";

// Those of a live source.
WeightLimits limits_for(Needs needs, Repeat repeat);

// Collective. Settles the doubts in each rank's piece about weights that could overflow a sum.
void settle_heavy_lines(Group& group, HeavyTotal& total, Piece& piece);

}  // namespace freshet
