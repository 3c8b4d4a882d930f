// Searches for a way back after every edge that appears.
#include <algorithm>
#include <map>

#include "verify/reading.hpp"
#include "verify/run/watch.hpp"
#include "verify/ways_back.hpp"

namespace freshet::verify {
namespace {

class CycleWatch final : public Watch {
 public:
  CycleWatch(Claim const& claim, MovingGraph const& graph)
      : graph_(graph),
        length_(fact<std::int64_t>(claim, "length")),
        is_ordered_(is_set(claim, "ordered")),
        ways_back_(claim, graph) {}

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
      std::int64_t const hops = moment == Moment::usual && after && !before ? ways_back_.hops(u, v) : 0;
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
    std::vector<MovingGraph::Held> const along = edges_along(*alert, graph_, is_ordered_);
    if (std::ssize(along) != edges || alert->path.front() != source || alert->path[1] != target ||
        alert->path.back() != source)
      refuse("the path of {} should be a cycle of {} edges that starts with {}->{}", source, edges, source,
             target);
    for (MovingGraph::Held const& edge : along) {
      if (!ways_back_.is_near(edge.weight, along.front().weight))
        refuse("the cycle of {} has a weight of {}, which within= rules out", source, edge.weight);
    }
    std::vector<double> times = alert->times;
    std::rotate(times.begin(), times.begin() + 1, times.end());
    std::erase(times, kNoTime);
    if (is_ordered_ && !std::ranges::is_sorted(times)) refuse("the cycle of {} goes back in time", source);
  }

  MovingGraph const& graph_;
  std::int64_t length_;
  bool is_ordered_;
  WaysBack ways_back_;
  std::map<std::string, double> counts_;
  bool counts_are_known_ = true;
  std::int64_t total_ = 0;
};

}  // namespace

std::unique_ptr<Watch> watch_cycles(Claim const& claim, MovingGraph const& graph) {
  return std::make_unique<CycleWatch>(claim, graph);
}

}  // namespace freshet::verify
