// Searches for a way back after every edge that appears.
#include <algorithm>
#include <array>
#include <map>

#include "verify/reading.hpp"
#include "verify/run/watch.hpp"

namespace freshet::verify {
namespace {

constexpr std::uint64_t kMostSteps = 2'000'000'000;  // about a minute

class CycleWatch final : public Watch {
 public:
  CycleWatch(Claim const& claim, MovingGraph const& graph)
      : graph_(graph),
        length_(fact<std::int64_t>(claim, "length")),
        seen_in_{std::vector<std::uint64_t>(graph.size()), std::vector<std::uint64_t>(graph.size())} {}

  void hear(std::span<MovingGraph::Change const> changes, std::span<Alert const> alerts,
            Moment moment) override {
    // After a miss it cannot know who has been dropped meanwhile.
    if (graph_.history().drops_isolated() && moment != Moment::usual && moment != Moment::start)
      counts_are_known_ = false;
    std::size_t explained = 0;
    for (auto const& [u, v, before, after] : changes) {
      for (Vertex const end : {u, v}) {
        if (!graph_.has(end)) counts_.erase(graph_.history().name(end));
      }
      std::int64_t const hops = moment == Moment::usual && after && !before ? hops_between(v, u) : 0;
      if (hops == 0) continue;
      check_alert(u, v, hops + 1, explained < alerts.size() ? &alerts[explained] : nullptr);
      for (std::string const& name : std::span(alerts[explained++].path).subspan(1)) ++counts_[name];
      ++total_;
    }
    if (explained < alerts.size())
      refuse("no new edge from {} closes a cycle of at most {} edges", alerts[explained].vertex, length_);
  }

  void compare_result(Claim const& claim) const override {
    if (fact<std::int64_t>(claim, "cycles") != total_) refuse("the result should count {} cycles", total_);
    if (claim.rows.header.empty() || !counts_are_known_) return;
    for (auto const& row : claim.rows.cells) {
      auto const count = counts_.find(row.at(0));
      if (count == counts_.end() || finite_number(row.at(1)) != count->second)
        refuse("{} has not been on the cycles of {} alerts", row[0], row[1]);
    }
    if (!claim.facts.contains("top") && claim.rows.cells.size() != counts_.size())
      refuse("the result should have {} rows", counts_.size());
  }

 private:
  void check_alert(Vertex u, Vertex v, std::int64_t edges, Alert const* alert) const {
    std::string const& source = graph_.history().name(u);
    std::string const& target = graph_.history().name(v);
    if (alert == nullptr || alert->vertex != source)
      refuse("the edge {}->{} closes a cycle, and has no alert", source, target);
    if (std::ssize(edges_along(*alert, graph_)) != edges || alert->path.front() != source ||
        alert->path[1] != target || alert->path.back() != source)
      refuse("the path of {} should be a cycle of {} edges that starts with {}->{}", source, edges, source,
             target);
  }

  // From both ends in turn. 0 if there is no path of fewer than `length_` edges.
  std::int64_t hops_between(Vertex from, Vertex to) {
    std::array<std::vector<Vertex>, 2> frontiers{{{from}, {to}}};
    seen_in_[0][from] = seen_in_[1][to] = ++searches_;
    auto const row = [&](int side, Vertex v) -> auto const& {
      return side == 0 ? graph_.out(v) : graph_.in(v);
    };
    auto const work = [&](int side) {
      std::size_t halves = 0;
      for (Vertex const v : frontiers.at(side)) halves += row(side, v).size();
      return halves;
    };
    for (std::int64_t hops = 1; hops < length_; ++hops) {
      int const side = work(0) <= work(1) ? 0 : 1;
      if ((steps_ += work(side)) > kMostSteps) give_up("the searches for the rest would take too long");
      for (Vertex const v : std::exchange(frontiers.at(side), {})) {
        for (auto const& [next, held] : row(side, v)) {
          if (seen_in_.at(1 - side)[next] == searches_) return hops;
          if (std::exchange(seen_in_.at(side)[next], searches_) != searches_)
            frontiers.at(side).push_back(next);
        }
      }
    }
    return 0;
  }

  MovingGraph const& graph_;
  std::int64_t length_;
  std::array<std::vector<std::uint64_t>, 2>
      seen_in_;  // the latest search that has met each vertex, from each end
  std::uint64_t searches_ = 0;
  std::uint64_t steps_ = 0;
  std::map<std::string, double> counts_;
  bool counts_are_known_ = true;
  std::int64_t total_ = 0;
};

}  // namespace

std::unique_ptr<Watch> watch_cycles(Claim const& claim, MovingGraph const& graph) {
  return std::make_unique<CycleWatch>(claim, graph);
}

}  // namespace freshet::verify
