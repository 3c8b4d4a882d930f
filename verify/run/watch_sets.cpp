// Alerts by which vertices enter and leave a set: `reach`, and `degree` with a limit.
#include <algorithm>

#include "verify/reach_set.hpp"
#include "verify/reading.hpp"
#include "verify/run/watch.hpp"
#include "verify/tally.hpp"

namespace freshet::verify {
namespace {

class SetWatch : public Watch {
 public:
  explicit SetWatch(MovingGraph const& graph) : graph_(graph), told_(graph.size()) {}

  void hear(std::span<MovingGraph::Change const> changes, std::span<Alert const> alerts,
            Moment moment) final {
    follow(changes, touched_);
    for (Alert const& alert : alerts) {
      Vertex const v = graph_.history().find(alert.vertex);
      if (v == kNobody) refuse("there is no vertex {}", alert.vertex);
      if (told_[v] == alert.reaches)
        refuse("{} was {} the set already", alert.vertex, alert.reaches ? "in" : "outside");
      if (has(v) != alert.reaches)
        refuse("{} has not {} the set", alert.vertex, alert.reaches ? "entered" : "left");
      told_[v] = alert.reaches;
      check_details(v, alert);
    }
    if (moment == Moment::missed) return;
    for (Vertex const v : std::exchange(touched_, {})) {
      if (told_[v] != has(v))
        refuse("{} has {} the set without an alert", graph_.history().name(v), has(v) ? "entered" : "left");
    }
  }

 protected:
  virtual void follow(std::span<MovingGraph::Change const> changes, std::vector<Vertex>& touched) = 0;
  [[nodiscard]] virtual bool has(Vertex v) const = 0;
  virtual void check_details(Vertex v, Alert const& alert) const = 0;

  MovingGraph const& graph_;

 private:
  std::vector<bool> told_;
  std::vector<Vertex> touched_;
};

class ReachWatch final : public SetWatch {
 public:
  ReachWatch(Claim const& claim, MovingGraph const& graph)
      : SetWatch(graph),
        set_(claim, graph),
        forward_(goes_forward(claim)),
        ordered_(is_set(claim, "ordered")),
        paths_(is_set(claim, "paths")) {}

 private:
  void follow(std::span<MovingGraph::Change const> changes, std::vector<Vertex>& touched) override {
    set_.follow(changes, touched);
  }
  [[nodiscard]] bool has(Vertex v) const override { return set_.has(v); }

  void check_details(Vertex v, Alert const& alert) const override {
    if (!alert.reaches) return;
    Vertex const via = graph_.history().find(alert.via);
    bool const is_step = via != kNobody && set_.has(via) && set_.step(via, v) &&
                         (ordered_ || set_.hops(via) + 1 == set_.hops(v));
    if (set_.is_root(v) ? via != v : !is_step)
      refuse("'{}' is not the next step of a best path of {}", alert.via, alert.vertex);
    if (paths_) check_path(v, alert);
  }

  void check_path(Vertex v, Alert const& alert) const {
    std::vector<MovingGraph::Held> const edges = edges_along(alert, graph_, ordered_);
    std::vector<std::string> names = alert.path;
    if (forward_) std::ranges::reverse(names);
    auto const is_root = [&](std::string const& name) { return set_.is_root(graph_.history().find(name)); };
    if (names.front() != alert.vertex || names[std::min<std::size_t>(1, edges.size())] != alert.via ||
        std::ranges::find_if(names, is_root) != names.end() - 1)
      refuse("the path of {} does not lead by way of {} to the first {} that it meets", alert.vertex,
             alert.via, forward_ ? "source" : "target");
    if (!ordered_ && static_cast<double>(edges.size()) != set_.hops(v))
      refuse("the path of {} is not a shortest one", alert.vertex);
    std::vector<double> times = alert.times;
    std::erase(times, kNoTime);
    if (ordered_ && !std::ranges::is_sorted(times)) refuse("the path of {} goes back in time", alert.vertex);
  }

  ReachSet set_;
  bool forward_;
  bool ordered_;
  bool paths_;
};

class DegreeWatch final : public SetWatch {
 public:
  DegreeWatch(Claim const& claim, MovingGraph const& graph)
      : SetWatch(graph),
        above_(number_fact(claim, "above")),
        weighted_(is_set(claim, "weighted")),
        side_(graph.history().directed() ? fact<std::string>(claim, "side") : "both") {}

 private:
  void follow(std::span<MovingGraph::Change const> changes, std::vector<Vertex>& touched) override {
    for (auto const& [source, target, before, after] : changes) {
      for (Vertex const end : {source, target}) {
        if (side_ == (end == source ? "in" : "out")) continue;
        touched.push_back(end);
        if (weighted_ && before) sums_[end] -= Exact(before->weight);
        if (weighted_ && after) sums_[end] += Exact(after->weight);
      }
    }
  }

  [[nodiscard]] double degree(Vertex v) const {
    if (weighted_) return sums_.contains(v) ? sums_.at(v).convert_to<double>() : 0;
    return static_cast<double>((side_ == "in" ? graph_.in(v) : graph_.out(v)).size());
  }
  [[nodiscard]] bool has(Vertex v) const override { return degree(v) > above_; }

  void check_details(Vertex v, Alert const& alert) const override {
    if (alert.degree && *alert.degree != degree(v))
      refuse("the degree of {} should be {}, not {}", alert.vertex, degree(v), *alert.degree);
  }

  double above_;
  bool weighted_;
  std::string side_;
  std::unordered_map<Vertex, Exact> sums_;
};

}  // namespace

std::unique_ptr<Watch> watch_reach(Claim const& claim, MovingGraph const& graph) {
  return std::make_unique<ReachWatch>(claim, graph);
}
std::unique_ptr<Watch> watch_degree(Claim const& claim, MovingGraph const& graph) {
  return std::make_unique<DegreeWatch>(claim, graph);
}

}  // namespace freshet::verify
