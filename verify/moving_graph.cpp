#include "verify/moving_graph.hpp"

#include <algorithm>

namespace freshet::verify {

MovingGraph::MovingGraph(History const& history)
    : history_(history),
      out_(history.vertices_at(history.position())),
      in_(history.directed() ? out_.size() : 0) {}

std::vector<MovingGraph::Change> const& MovingGraph::advance(std::uint64_t position) {
  position_ = position;
  born_ = {born_.second, history_.vertices_at(position)};
  changes_.clear();
  std::set<Ends> changed;
  std::vector<Transition> const& all = history_.transitions();
  for (; applied_ < all.size() && all[applied_].position <= position; ++applied_) {
    auto const [source, target, weight] = all[applied_].edge;
    std::optional<Held> const before = find(source, target);
    if (changed.insert(ends_of(source, target, history_.directed())).second)
      changes_.push_back({source, target, before, std::nullopt});
    Row& backwards = (history_.directed() ? in_ : out_)[target];
    if (all[applied_].present) {
      auto const times = before                        ? before->times
                         : history_.keeps_insertions() ? std::make_shared<std::set<double>>()
                                                       : nullptr;
      if (times && all[applied_].added != kNoTime) times->insert(all[applied_].added);
      if (times) times->erase(times->begin(), times->upper_bound(all[applied_].horizon));
      out_[source][target] = backwards[source] = {weight, all[applied_].latest, times};
    } else {
      out_[source].erase(target);
      backwards.erase(source);
    }
  }
  for (Change& change : changes_) change.after = find(change.source, change.target);
  return changes_;
}

bool MovingGraph::has(Vertex v) const {
  return v < born_.second && (!history_.drops_isolated() || !out(v).empty() || !in(v).empty());
}

std::optional<MovingGraph::Held> MovingGraph::find(Vertex source, Vertex target) const {
  if (source >= size()) return std::nullopt;
  auto const found = out_[source].find(target);
  return found == out_[source].end() ? std::nullopt : std::optional(found->second);
}

}  // namespace freshet::verify
