// What one kind of alert should say, as the graph moves on. Whatever finds a fault throws Settled.
#pragma once

#include <memory>
#include <span>

#include "verify/moving_graph.hpp"
#include "verify/run/events.hpp"

namespace freshet::verify {

class Watch {
 public:
  enum class Moment {
    start,
    usual,
    missed,      // the analysis has said that it did not see this position
    after_miss,  // nor this, but it has caught up here
  };

  virtual ~Watch() = default;
  // The graph has just advanced by these changes.
  virtual void hear(std::span<MovingGraph::Change const> changes, std::span<Alert const> alerts,
                    Moment moment) = 0;
  virtual void compare_result(Claim const& /*claim*/) const {}
};

std::unique_ptr<Watch> watch_reach(Claim const& claim, MovingGraph const& graph);
std::unique_ptr<Watch> watch_degree(Claim const& claim, MovingGraph const& graph);
std::unique_ptr<Watch> watch_bursts(Claim const& claim, MovingGraph const& graph);
std::unique_ptr<Watch> watch_cycles(Claim const& claim, MovingGraph const& graph);

// Refuses a path that is none, or whose times are not the latest of its edges; or, if it is `ordered`, not
// those of their insertions. Likewise for weights. Returns its edges.
std::vector<MovingGraph::Held> edges_along(Alert const& alert, MovingGraph const& graph,
                                           bool ordered = false);

}  // namespace freshet::verify
