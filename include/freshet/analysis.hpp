// For an analysis of your own: Analysis, Kind, Round, the executors, and Shares. See
// docs/writing-an-analysis.md.
#pragma once

#include <freshet/executor.hpp>
#include <freshet/round.hpp>

namespace freshet {

// Sums that the ends of edges are credited with, wherever those ends are owned. Each worker adds to an array
// of its own, since atomic additions would queue at the hubs.
template <class T>
class Shares {
 public:
  explicit Shares(Round& round) : round_(round), arrays_(round.team().size()) {
    arrays_.for_each([&](PerVertex<T>& array) { array.grow(round.cover()); });
  }

  PerVertex<T> const& of(Worker worker) const { return arrays_[worker]; }

  // Collective. The sums over all workers and ranks, at the owned vertices.
  PerVertex<T> total() && {
    std::span<T> const sums = arrays_[kLead].all();
    for (int worker = 1; worker < round_.team().size(); ++worker) {
      std::span<T> const more = arrays_[Worker{worker}].all();
      Executor(round_.team()).for_each("shares::total", indices(sums.size()), [&](std::int64_t i) {
        sums[i] += more[i];
      });
    }
    round_.halo().add_to_owners(arrays_[kLead]);
    return std::move(arrays_[kLead]);
  }

 private:
  Round& round_;
  PerWorker<PerVertex<T>> arrays_;
};

}  // namespace freshet
