// Each vertex's betweenness: the sum, over pairs of others, of the share of their shortest paths that pass
// through it. It is not normalised, and an undirected pair counts once. This is Brandes's algorithm (2001).
#include "kernels/searches/sum_over_sources.hpp"

namespace freshet::searches {
namespace {

// One worker's sums over its sources. A search costs only as much as it reaches.
class Brandes {
 public:
  explicit Brandes(Gathered const& graph)
      : graph_(graph),
        level_(graph.size()),
        order_(graph.size()),
        first_child_(graph.size() + 1),
        children_(graph.halves() + 1),
        paths_(graph.size()),
        many_paths_(graph.size()),
        score_(graph.size()) {
    if (!graph.lengths().empty()) by_length_.emplace(graph);
  }

  void add(Node source) {
    by_length_ ? search(*by_length_, source) : search(source);
    // A grid of 600 by 600 already has more shortest paths than a double can count.
    if (!credit(paths_) && !credit(many_paths_)) throw Error("there are too many shortest paths to count");
  }

  std::vector<double> take_scores() { return std::move(score_); }

 private:
  // Notes each vertex's children, its neighbours on the next level, so that no row is read twice.
  void search(Node source) {
    for (Node const v : order_.slice(0, reached_)) level_[v] = 0;
    level_[source] = 1;
    order_[0] = source;
    Node reached = 1;
    std::uint32_t noted = 0;
    for (Node at = 0; at < reached; ++at) {
      std::uint32_t const next = level_[order_[at]] + 1;
      for (Node const v : graph_.row(order_[at])) {
        if (level_[v] == 0) {
          level_[v] = next;
          order_[reached++] = v;
        }
        children_[noted] = v;
        noted += static_cast<std::uint32_t>(level_[v] == next);
      }
      first_child_[at + 1] = noted;
    }
    reached_ = reached;
  }

  // Paths whose lengths differ only as by rounding are equally short, as 0.1 + 0.2 and 0.3 are. Each vertex
  // has a level of its own, so that those do not form a cycle.
  void search(Dijkstra& dijkstra, Node source) {
    constexpr double kAsShort = 1 + 1e-10;
    reached_ = 0;
    for (Node const v : dijkstra.search(source)) order_[level_[v] = reached_++] = v;
    for (std::uint32_t at = 0, noted = 0; at < reached_; first_child_[++at] = noted) {
      double const distance = dijkstra.distance(order_[at]);
      for (double const* length = graph_.lengths(order_[at]).data(); Node const v : graph_.row(order_[at])) {
        children_[noted] = v;
        noted += static_cast<std::uint32_t>(distance + *length++ <= kAsShort * dijkstra.distance(v) &&
                                            level_[v] > at);
      }
    }
  }

  [[nodiscard]] std::span<Node const> children(Node at) const {
    return children_.slice(first_child_[at], first_child_[at + 1]);
  }

  // Counts paths outwards. On the way back each count gives way to (1 + dependency) / count, which is what
  // the vertex passes to its parents. Returns false, with no score changed, if a count does not fit.
  template <class Count>
  bool credit(Array<Count> const& paths) {
    for (Node const v : order_.slice(0, reached_)) paths[v] = 0;
    paths[order_[0]] = 1;
    for (Node at = 0; at < reached_; ++at) {
      Count const own = paths[order_[at]];
      if (own > 1 / std::numeric_limits<Count>::min()) return false;
      for (Node const v : children(at)) paths[v] += own;
    }
    for (Node at = reached_ - 1; at > 0; --at) {
      Node const u = order_[at];
      Count onward = 0;
      for (Node const v : children(at)) onward += paths[v];
      score_[u] += static_cast<double>(paths[u] * onward);
      paths[u] = 1 / paths[u] + onward;
    }
    return true;
  }

  Gathered const& graph_;
  Array<std::uint32_t> level_;  // from 1; 0 is not reached
  Array<Node> order_;
  Node reached_ = 0;
  Array<std::uint32_t> first_child_;  // by place in the order
  Array<Node> children_;
  Array<double> paths_;
  Array<long double> many_paths_;
  std::vector<double> score_;
  std::optional<Dijkstra> by_length_;
};

class Betweenness final : public SumOverSources {
 public:
  explicit Betweenness(Setup& setup) : SumOverSources(setup, Gathered::Direction::followed) {}

 private:
  static double share_of_pair(Round const& round) { return round.directed() ? 1 : 0.5; }

  Sums search(Round& round, Gathered const& graph, std::span<Node const> sources) const override {
    Executor const exec(round.team());
    PerWorker<std::optional<Brandes>> searches(exec.workers());
    exec.for_each("betweenness::search", in_chunks(indices(sources.size()), 1), [&](std::int64_t at) {
      std::optional<Brandes>& mine = searches[exec.worker()];
      (mine ? *mine : mine.emplace(graph)).add(sources[at]);
    });
    Sums sums(exec.workers());
    for (int i = 0; i < exec.workers(); ++i) {
      if (std::optional<Brandes>& its = searches[Worker{i}]) sums[Worker{i}] = its->take_scores();
      for (double& score : sums[Worker{i}]) score *= share_of_pair(round);
    }
    return sums;
  }

  [[nodiscard]] double most_from_one(Round const& round, Gathered const& graph) const override {
    return share_of_pair(round) * std::max(graph.size() - 2.0, 0.0);
  }
};

}  // namespace
}  // namespace freshet::searches

namespace freshet {

std::unique_ptr<Analysis> make_betweenness(Setup& setup) {
  return std::make_unique<searches::Betweenness>(setup);
}

}  // namespace freshet
