#include "engine/sources/weighing.hpp"

#include <freshet/error.hpp>

namespace freshet {

// Where analyses are likely to be added, the sums are kept for them.
Repeat first_repeat(RunOptions const& options, Needs needs, bool takes_pushes, bool files_have_weights) {
  bool const awaits_analyses = !options.http_token_file.empty() || (takes_pushes && options.analyses.empty());
  bool const adds_up = awaits_analyses || (files_have_weights && shows_sums(options, needs));
  return next_repeat(options, needs, adds_up ? Repeat::events : Repeat::last, false);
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

// Whether a heavy line stays depends on those of the lower ranks, so every rank goes through them all.
void settle_heavy_lines(Group& group, HeavyTotal& total, Piece& piece) {
  struct Heavy {
    Rank rank;
    double total;
  };
  std::vector<Heavy> lines;
  for (Fault const& fault : piece.faults) {
    if (fault.kind == Fault::Kind::doubtful && fault.cause.empty())
      lines.push_back({group.rank(), fault.heavy});
  }
  lines = group.gather_everywhere(lines);
  auto line = lines.begin();
  for (; line != lines.end() && line->rank < group.rank(); ++line) total.admit(line->total);
  total.settle(piece);
  for (; line != lines.end(); ++line) {
    if (line->rank != group.rank()) total.admit(line->total);
  }
}

}  // namespace freshet
