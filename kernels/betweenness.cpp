// Each vertex's betweenness: the sum, over pairs of others, of the share of their shortest paths (in hops)
// that pass through it. It is not normalised, and an undirected pair counts once.
//
// Brandes's algorithm (2001) on the gathered copy, with the sources shared out over ranks and workers. With
// samples=K the sources are the K vertices whose names hash lowest under the seed, so they are the same on
// any number of ranks, and the scores are scaled by n/K, which makes them unbiased.
//
// Valid because every search reads the same copy. On the live graph each would see another graph.
#include <limits>
#include <numeric>

#include "kernels/graph/gathered.hpp"

namespace freshet {
namespace {

using Node = Gathered::Node;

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
        score_(graph.size()) {}

  void add(Node source) {
    search(source);
    // A grid of 600 by 600 already has more shortest paths than a double can count.
    if (!credit(paths_) && !credit(many_paths_)) throw Error("there are too many shortest paths to count");
  }

  [[nodiscard]] double score(Node v) const { return score_[v]; }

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
  Array<double> score_;
};

class Betweenness final : public Analysis {
 public:
  explicit Betweenness(Keys& keys)
      : samples_(keys.count("samples")), seed_(keys.count("seed")), limit_(read_gather_limit(keys)) {
    constexpr std::uint64_t kMost = std::numeric_limits<std::int64_t>::max();
    if (samples_ == 0U) keys.refuse("samples must be at least 1; leave it out for exact scores");
    if (seed_ && !samples_) keys.refuse("seed= goes with samples=K");
    if (samples_ > kMost || seed_ > kMost) keys.refuse("samples and seed must be below 2^63");
  }

  Facts compute(Round& round) override {
    Gathered const graph(round, Gathered::Direction::followed, limit_);
    std::vector<Node> const sources = pick_sources(round, graph);
    PerWorker<std::optional<Brandes>> sums(round.team().size());
    share_out(round, "betweenness::search", sources, [&](Worker worker, Node source) {
      if (!sums[worker]) sums[worker].emplace(graph);
      sums[worker]->add(source);
    });
    double const scale = graph.size() / std::max(static_cast<double>(sources.size()), 1.0);
    total_at_owners(round, graph, sums, round.directed() ? scale : scale / 2);
    if (!samples_) return {};
    return {{"samples", static_cast<std::int64_t>(*samples_)},
            {"seed", static_cast<std::int64_t>(seed_.value_or(0))}};
  }

  Table table(Round& round) override {
    return {round.vertex_column(), round.column("score", [&](Owned v) { return score_[v]; })};
  }

 private:
  std::vector<Node> pick_sources(Round& round, Gathered const& graph) const {
    std::vector<Node> sources(graph.size());
    std::iota(sources.begin(), sources.end(), 0);
    if (!samples_ || *samples_ >= sources.size()) return sources;
    Executor const exec(round.team());
    std::vector<Owned> const mine =
        exec.select("betweenness::pick", owned_in(round.cover()), [&](Owned v) { return round.includes(v); });
    std::vector<std::uint64_t> lots(mine.size());
    exec.for_each("betweenness::draw", indices(mine.size()), [&](std::int64_t i) {
      lots[i] = mix(round.name(mine[i]).hash() ^ mix(seed_.value_or(0)));
    });
    lots = round.group().gather_everywhere(lots);
    auto const end = sources.begin() + static_cast<std::ptrdiff_t>(*samples_);
    std::ranges::partial_sort(sources, end, {}, [&](Node v) { return lots[v]; });
    return {sources.begin(), end};
  }

  void total_at_owners(Round& round, Gathered const& graph, PerWorker<std::optional<Brandes>>& sums,
                       double scale) {
    struct Share {
      Owned vertex;
      double score;
    };
    Mail<Share> shares(round.group().size());
    std::vector<Share> all(graph.size());
    Executor(round.team()).for_each("betweenness::total", IndexRange<Node>{0, graph.size()}, [&](Node v) {
      double score = 0;
      sums.for_each([&](std::optional<Brandes> const& some) { score += some ? some->score(v) : 0; });
      all[v] = {graph.id(v).index, scale * score};
    });
    for (Node v = 0; v < graph.size(); ++v) {
      if (all[v].score > 0) shares.post(graph.id(v).owner, all[v]);
    }
    round.group().exchange(shares);
    score_.reset({round.cover().owned, 0});
    shares.read([&](Share share) { score_[share.vertex] += share.score; });
  }

  std::optional<std::uint64_t> samples_;
  std::optional<std::uint64_t> seed_;
  std::int64_t limit_;
  PerVertex<double> score_;
};

}  // namespace

std::unique_ptr<Analysis> make_betweenness(Setup& setup) { return std::make_unique<Betweenness>(setup.keys); }

}  // namespace freshet
