// What a vertex's path costs along the positions of a span, and how offers lower that. All of it is local.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/paths/rules.hpp"

namespace freshet {

// Past any span. Position 0 stands for all that is before one.
inline constexpr Instant kNever{Position{~std::uint64_t{0}}};

// One of a list that starts at position 0. Each holds until the next one.
struct Stretch {
  Instant from;
  double cost;  // kNoPath if there is none
  Vertex parent;
  std::int32_t depth;
};

struct Offer {
  Instant from;
  Instant until;  // without that position
  double cost;
  Vertex child;
  Vertex parent;
  std::int32_t depth;
};

// One of a list of what has become better, with kNoPath for the gaps. Each holds until the next one.
struct News {
  Instant from;
  double cost;
  std::int32_t depth;  // at most
};

class StretchMerger {
 public:
  // Takes each offer wherever it has a lower cost, and appends a list of that to `news`, unless there is
  // nothing. The offers are in the order of their starts.
  void merge(std::span<Offer const> offers, std::vector<Stretch>& stretches, std::vector<News>& news);

 private:
  std::vector<Offer const*> open_;  // a heap, with the best on top
  std::vector<Stretch> merged_;
};

// A list of news with the least and the greatest cost of each half, quarter and so on. So a long run of them
// of which an edge makes the same, or nothing better, takes one look.
class NewsTree {
 public:
  void build(std::span<News const> news);

  // Calls `visit(from, until, cost, depth)` for what `extend` makes of the news within the given positions,
  // where that is below `held`. `extend` must keep costs in their order.
  template <class Extend, class Visit>
  void for_each_better(Instant from, Instant until, double held, Extend const& extend,
                       Visit const& visit) const {
    auto const descend = [&](auto const& self, std::size_t node, std::size_t first, std::size_t end) -> void {
      double const best = extend(nodes_[node].least);
      if (best >= held) return;
      Instant const start = news_[first].from.position > from.position ? news_[first].from : from;
      Instant const stop =
          end < news_.size() && news_[end].from.position < until.position ? news_[end].from : until;
      if (start.position >= stop.position) return;
      if (end - first == 1 || extend(nodes_[node].most) == best)
        return visit(start, stop, best, nodes_[node].depth);
      self(self, 2 * node, first, (first + end) / 2);
      self(self, 2 * node + 1, (first + end) / 2, end);
    };
    descend(descend, 1, 0, news_.size());
  }

 private:
  struct Node {
    double least;
    double most;
    std::int32_t depth;
  };

  Node build(std::size_t node, std::size_t first, std::size_t end);

  std::span<News const> news_;
  std::vector<Node> nodes_;
};

}  // namespace freshet
