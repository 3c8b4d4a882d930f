// Looks for a schedule of changes under which an analysis gives a result that no allowed graph explains.
//
//   Explorer explorer({.analysis = "degree", .graph = edits("a b; b c"), .ranks = 2});
//   if (auto const trial = explorer.explore().counterexample)
//     std::cout << tell(explorer.experiment(), *trial);
//
// Kokkos must be running (see KokkosRuntime). MPI need not be.
#pragma once

#include <random>

#include "lab/play.hpp"

namespace freshet::lab {

struct Findings {
  std::size_t trials = 0;
  std::size_t disturbed = 0;            // those in which a half landed between two reads of rows in a round
  std::optional<Trial> counterexample;  // the search ends at the first
};

struct Search {
  Edits changes;             // each is tried alone. Default: Explorer::single_changes()
  Edits earlier;             // these land after round 0, and the change then lands in round 1
  bool halves_apart = true;  // or else both land at one point
  // A half is tried only before the reads that can tell whether it has landed: on its rank, those of
  // an end's row or of the writer's progress. Any other point is as good as the next of these.
  bool prune = true;
};

class Explorer {
 public:
  explicit Explorer(Experiment experiment);

  [[nodiscard]] Experiment const& experiment() const { return experiment_; }

  // Every deletion, insertion and change of weight among the ends of the graph's edges, and an edge to a
  // new vertex. Vertices listed alone only make the graph larger.
  [[nodiscard]] Edits single_changes() const;

  // All one-change schedules: the two halves at every pair of points, in each order that writers can give.
  Findings explore(Search const& search = {});

  // Random streams of `length` changes over several rounds, in which each rank's writer has its own pace.
  Findings sample(std::size_t trials, std::size_t length, unsigned seed);

  Trial play(Schedule schedule) { return lab::play(experiment_, std::move(schedule), ranks_); }

 private:
  // Plays and counts. Once there is a counterexample, returns an empty trial, which has no points to try.
  Trial attempt(Schedule schedule, Findings& findings);
  void explore_order(Search const& search, Edit const& change, Rank leader, Findings& findings);
  Edits random_changes(std::size_t length, std::mt19937& random) const;
  Schedule random_schedule(Edits changes, std::size_t most_reads, std::mt19937& random) const;

  Experiment experiment_;
  Lockstep ranks_;
};

}  // namespace freshet::lab
