// Each vertex's harmonic closeness: the sum of 1 / distance to all others that it reaches.
//
// A search from a source goes against the edges, and so adds a term to the score of each vertex that reaches
// that source. Without lengths, up to 64 searches go together, as the bits of a word (Then and others, 2014).
#include <bit>

#include "kernels/searches/sum_over_sources.hpp"

namespace freshet::searches {
namespace {

constexpr std::size_t kSearchesInWord = 64;

// For one worker. It costs only as much as it reaches.
class JointSearch {
 public:
  explicit JointSearch(Gathered const& graph) : graph_(graph), bits_(graph.size()), next_(graph.size() + 1) {}

  void add(std::span<Node const> sources, std::vector<double>& scores) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      frontier_.emplace_back(sources[i], bits_[sources[i]].seen = std::uint64_t{1} << i);
      reached_.push_back(sources[i]);
    }
    for (double level = 1; !frontier_.empty(); ++level) {
      std::size_t found = 0;
      for (auto const& [u, searches] : frontier_) {
        for (Node const v : graph_.row(u)) {
          Bits& bits = bits_[v];
          std::uint64_t const more = searches & ~bits.seen;
          next_[found] = v;
          found += static_cast<std::size_t>(bits.coming == 0) & static_cast<std::size_t>(more != 0);
          bits.coming |= more;
        }
      }
      frontier_.clear();
      for (double const term = 1 / level; Node const v : std::span(next_).first(found)) {
        Bits& bits = bits_[v];
        if (bits.seen == 0) reached_.push_back(v);
        scores[v] += term * std::popcount(bits.coming);
        bits.seen |= bits.coming;
        frontier_.emplace_back(v, std::exchange(bits.coming, 0));
      }
    }
    for (Node const v : reached_) bits_[v] = {};
    reached_.clear();
  }

 private:
  // The searches that have reached a vertex, and those that do at this level.
  struct Bits {
    std::uint64_t seen = 0;
    std::uint64_t coming = 0;
  };

  Gathered const& graph_;
  std::vector<Bits> bits_;
  std::vector<std::pair<Node, std::uint64_t>> frontier_;
  std::vector<Node> next_;
  std::vector<Node> reached_;
};

class Closeness final : public SumOverSources {
 public:
  explicit Closeness(Setup& setup) : SumOverSources(setup, Gathered::Direction::reversed) {}

 private:
  Sums search(Round& round, Gathered const& graph, std::span<Node const> sources) const override {
    Executor const exec(round.team());
    bool const has_lengths = !graph.lengths().empty();
    std::size_t const together =
        has_lengths ? 1 : std::min(sources.size() / exec.workers() + 1, kSearchesInWord);
    Sums sums(exec.workers());
    PerWorker<std::optional<JointSearch>> by_hops(exec.workers());
    PerWorker<std::optional<Dijkstra>> by_length(exec.workers());
    auto const search_some = [&](std::int64_t at) {
      std::span const rest = sources.subspan(at * together);
      std::vector<double>& scores = sums[exec.worker()];
      scores.resize(graph.size());
      auto const own = [&](auto& searches) -> auto& {
        auto& mine = searches[exec.worker()];
        return mine ? *mine : mine.emplace(graph);
      };
      if (!has_lengths) return own(by_hops).add(rest.first(std::min(together, rest.size())), scores);
      Dijkstra& dijkstra = own(by_length);
      for (Node const v : dijkstra.search(rest[0]).subspan(1)) scores[v] += 1 / dijkstra.distance(v);
    };
    exec.for_each("closeness::search", in_chunks(indices((sources.size() + together - 1) / together), 1),
                  search_some);
    return sums;
  }

  [[nodiscard]] double most_from_one(Round const& /*round*/, Gathered const& graph) const override {
    return graph.lengths().empty() ? 1 : 1 / std::ranges::min(graph.lengths());
  }
};

}  // namespace
}  // namespace freshet::searches

namespace freshet {

std::unique_ptr<Analysis> make_closeness(Setup& setup) {
  return std::make_unique<searches::Closeness>(setup);
}

}  // namespace freshet
