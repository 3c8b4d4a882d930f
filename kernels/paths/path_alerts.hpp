// Gives the alerts of `reach` with their paths, which are found only now, and a few at a time.
#pragma once

#include "kernels/paths/path_search.hpp"
#include "kernels/paths/trace.hpp"
#include "kernels/paths/tree.hpp"

namespace freshet {

class PathAlerts {
 public:
  // On a vertex's owner: it has had an alert that it gained or lost its path.
  using Told = FunctionRef<void(Owned, bool reaches)>;

  explicit PathAlerts(Trees const& trees) : trees_(trees) {}

  // Collective. These of a rank's vertices have become roots, or may have.
  void add_roots(Round& round, std::span<Owned const> vertices);
  // Collective. With `changed`, the parents may go a long way round, except among those who gain a path at
  // one position. A search then makes the rest of each path a shortest one.
  void give(Round& round, std::vector<Alert> alerts, StepAt step_at, Told told, ChangedEdges const* changed);

 private:
  void shorten(Round& round, ChangedEdges const& changed, std::span<Alert const> all,
               std::span<Alert const> some, Paths& paths);

  Trees const& trees_;
  std::size_t at_once_ = 64;  // alerts
  PathSearch search_;
};

}  // namespace freshet
