// How an edge extends a path: by a hop, by its weight, or in the order of time. A lower cost is better, and
// no edge lowers it.
#pragma once

#include "kernels/graph/changed_edges.hpp"
#include "kernels/paths/tree.hpp"

namespace freshet {

inline constexpr double kNoPath = std::numeric_limits<double>::infinity();

struct PathRule {
  // By times, the cost is the earliest time at which a path from a root arrives. Against the edges, it is
  // minus the latest at which one to a root can leave.
  enum class By { hops, weights, times };

  By by;
  Heading heading;

  [[nodiscard]] Side onward() const { return heading == Heading::backward ? Side::in : Side::out; }
  [[nodiscard]] double at_root() const { return by == By::times ? -kNoPath : 0; }

  [[nodiscard]] double extend(double cost, EdgeValues const& edge) const {
    if (by != By::times) return cost + (by == By::hops ? 1 : edge.weight);
    if (edge.time == kNoTime) return cost;
    bool const forward = heading == Heading::forward;
    if (cost > (forward ? edge.time : -edge.first)) return kNoPath;
    return std::max(cost, forward ? edge.first : -edge.time);
  }

  // Whether it was there throughout the round, and never worse than at its start.
  [[nodiscard]] bool lasts(ChangedEdge edge) const {
    return std::ranges::all_of(edge.revisions, [&](Revision const& revision) {
      if (!revision.lasts || by == By::hops) return revision.lasts;
      // A span only grows, but for an edge that had no time.
      return by == By::weights ? revision.after.weight <= revision.before.weight
                               : revision.before.time != kNoTime;
    });
  }
};

}  // namespace freshet
