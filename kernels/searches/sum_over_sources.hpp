// An analysis whose score adds up a search from each vertex of the gathered copy.
//
// With samples=K the sources are the K vertices whose names hash lowest under the seed, so they are the same
// on any number of ranks, and the scores are scaled by n/K, which makes them unbiased.
//
// Valid because every search reads the same copy. On the live graph each would see another graph.
#pragma once

#include "kernels/searches/dijkstra.hpp"

namespace freshet::searches {

class SumOverSources : public Analysis {
 public:
  Facts compute(Round& round) final;
  Table table(Round& round) final;

 protected:
  // Takes the keys weighted=, samples=, seed= and limit=.
  SumOverSources(Setup& setup, Gathered::Direction direction);

  // By worker, and then by vertex. A worker that has had no source has none.
  using Sums = PerWorker<std::vector<double>>;
  // Local. For this rank's share of the sources.
  virtual Sums search(Round& round, Gathered const& graph, std::span<Node const> sources) const = 0;
  // The most that one source adds to a score.
  [[nodiscard]] virtual double most_from_one(Round const& round, Gathered const& graph) const = 0;

 private:
  std::vector<Node> pick_sources(Round& round, Gathered const& graph) const;
  void total_at_owners(Round& round, Gathered const& graph, Sums sums, double scale);

  Gathered::Direction direction_;
  bool weighted_;
  std::optional<std::uint64_t> samples_;
  std::optional<std::uint64_t> seed_;
  std::int64_t limit_;
  PerVertex<double> score_;
};

}  // namespace freshet::searches
