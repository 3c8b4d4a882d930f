// One worker's breadth-first searches of a gathered graph whose direction is ignored.
//
// A search costs only as much as it reaches, and takes wide levels bottom-up (Beamer, Asanović and
// Patterson, 2012).
#pragma once

#include "kernels/graph/gathered.hpp"

namespace freshet {

class HopSearch {
 public:
  using Node = Gathered::Node;

  explicit HopSearch(Gathered const& graph) : graph_(graph), level_(graph.size()), order_(graph.size()) {}

  void run(Node source) {
    constexpr std::size_t kBottomUpGain = 8;
    for (Node const v : reached()) level_[v] = 0;
    count_ = 0;
    halves_ = 0;
    reach(source, 1);
    for (std::size_t from = 0, halves_before = 0; from < count_;) {
      std::span<Node const> const frontier = reached().subspan(std::exchange(from, count_));
      std::size_t const in_frontier = halves_ - std::exchange(halves_before, halves_);
      std::uint32_t const level = level_[frontier.front()];
      bool const wide =
          kBottomUpGain * in_frontier > graph_.halves() - halves_ + kBottomUpGain * graph_.size();
      wide ? step_up(level) : step_down(frontier, level);
    }
  }

  // About the last search.
  [[nodiscard]] std::span<Node const> reached() const { return order_.slice(0, count_); }  // nearest first
  [[nodiscard]] std::size_t halves_reached() const { return halves_; }
  [[nodiscard]] std::uint32_t hops(Node v) const { return level_[v] - 1; }
  [[nodiscard]] std::uint32_t eccentricity() const { return hops(reached().back()); }

 private:
  void reach(Node v, std::uint32_t level) {
    level_[v] = level;
    order_[count_++] = v;
    halves_ += graph_.degree(v);
  }

  void step_down(std::span<Node const> frontier, std::uint32_t level) {
    for (Node const u : frontier) {
      for (Node const v : graph_.row(u)) {
        if (level_[v] == 0) reach(v, level + 1);
      }
    }
  }

  void step_up(std::uint32_t level) {
    auto const in_frontier = [&](Node u) { return level_[u] == level; };
    for (Node v = 0; v < graph_.size(); ++v) {
      if (level_[v] == 0 && std::ranges::any_of(graph_.row(v), in_frontier)) reach(v, level + 1);
    }
  }

  Gathered const& graph_;
  Array<std::uint32_t> level_;  // from 1; 0 is not reached
  Array<Node> order_;
  std::size_t count_ = 0;
  std::size_t halves_ = 0;  // in the rows of those reached
};

}  // namespace freshet
