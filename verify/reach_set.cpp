#include "verify/reach_set.hpp"

#include <algorithm>

#include "verify/reading.hpp"

namespace freshet::verify {

bool goes_forward(Claim const& claim) { return claim.facts.contains("from"); }

std::vector<std::string> const& roots_of(Claim const& claim) {
  return fact<std::vector<std::string>>(claim, goes_forward(claim) ? "from" : "to");
}

ReachSet::ReachSet(Claim const& claim, MovingGraph const& graph)
    : graph_(graph),
      forward_(goes_forward(claim)),
      ordered_(is_set(claim, "ordered")),
      labels_(graph.size(), kNone),
      parents_(graph.size(), kNobody) {
  for (Vertex const root : graph.history().find_all(roots_of(claim))) {
    labels_[root] = ordered_ ? -kNone : 0;
    parents_[root] = root;
  }
}

double ReachSet::through(Vertex parent, std::optional<MovingGraph::Held> const& edge) const {
  double const label = labels_[parent];
  if (!edge) return kNone;
  if (!ordered_) return label + 1;
  if (edge->latest == kNoTime) return label;
  std::set<double> const& times = *edge->times;
  if (forward_) return label > *times.rbegin() ? kNone : *times.lower_bound(label);
  return -label < *times.begin() ? kNone : -*std::prev(times.upper_bound(-label));
}

void ReachSet::offer(Vertex parent, Vertex v) {
  double const label = through(parent, step(parent, v));
  if (label >= labels_[v]) return;
  labels_[v] = label;
  parents_[v] = parent;
  improved_.push_back(v);
}

// All that hung from an edge that no longer serves is unlabelled, and then labelled again from around.
void ReachSet::follow(std::span<MovingGraph::Change const> changes, std::vector<Vertex>& touched) {
  auto const onward = [&](Vertex v) -> auto const& { return forward_ ? graph_.out(v) : graph_.in(v); };
  auto const backward = [&](Vertex v) -> auto const& { return forward_ ? graph_.in(v) : graph_.out(v); };
  auto const for_each_step = [&](auto const& visit) {
    for (MovingGraph::Change const& change : changes) {
      visit(change.source, change.target);
      visit(change.target, change.source);
    }
  };
  std::vector<Vertex> cut;
  auto const unlabel = [&](Vertex v) {
    parents_[v] = kNobody;
    labels_[v] = kNone;
    cut.push_back(v);
  };
  for_each_step([&](Vertex parent, Vertex v) {
    touched.push_back(v);
    if (parents_[v] == parent && through(parent, step(parent, v)) > labels_[v]) unlabel(v);
  });
  for (std::size_t done = 0; done < cut.size();) {
    Vertex const parent = cut[done++];
    for (auto const& [v, held] : onward(parent)) {
      if (parents_[v] == parent) unlabel(v);
    }
  }
  improved_.clear();
  for (Vertex const v : cut) {
    for (auto const& [parent, held] : backward(v)) offer(parent, v);
  }
  for_each_step([&](Vertex parent, Vertex v) { offer(parent, v); });
  for (std::size_t done = 0; done < improved_.size();) {
    Vertex const parent = improved_[done++];
    for (auto const& [v, held] : onward(parent)) {
      if (through(parent, held) < labels_[v]) offer(parent, v);
    }
  }
  touched.insert(touched.end(), cut.begin(), cut.end());
  touched.insert(touched.end(), improved_.begin(), improved_.end());
  for (Vertex v = graph_.born().first; v < graph_.born().second; ++v) touched.push_back(v);
}

}  // namespace freshet::verify
