// For an analysis of your own: Analysis, Kind, Round, the executors, and Shares. See
// docs/writing-an-analysis.md.
#pragma once

#include <array>
#include <mutex>

#include <freshet/executor.hpp>
#include <freshet/round.hpp>

namespace freshet {

// Sums that the ends of edges are credited with, wherever those ends are owned. Each worker adds to owned
// vertices in an array of its own, since atomic additions would queue at the hubs. The ghosts, which may be
// far more, have one array, to which workers add in bursts.
template <class T>
class Shares {
 public:
  // One worker's, for a launch.
  struct Part {
    Shares* shares;
    Worker worker;
    VertexSpan<T> own;

    FRESHET_HOST_ONLY
    KOKKOS_FUNCTION void add(Vertex v, T const& amount) const {
      v.index >= -own.cover.ghosts ? void(own[v] += amount) : shares->defer(worker, v, amount);
    }
  };

  explicit Shares(Round& round) : round_(round), owns_(round.team().size()) {
    owns_.for_each([&](Own& own) { own.sums.grow({round.cover().owned, 0}); });
    owns_[kLead].sums.grow(round.cover());
  }

  Part part(Worker worker) {
    VertexSpan<T> own = owns_[worker].sums;
    if (round_.team().size() > 1) own.cover.ghosts = 0;
    return {this, worker, own};
  }

  // In place of parts: an array of the worker's own, over the ghosts too.
  PerVertex<T> const& of(Worker worker) const {
    PerVertex<T>& sums = owns_[worker].sums;
    if (sums.cover().ghosts < round_.cover().ghosts) sums.grow(round_.cover());
    return sums;
  }

  // Collective. The sums over all workers and ranks, at the owned vertices.
  PerVertex<T> total() && {
    PerVertex<T>& sums = owns_[kLead].sums;
    owns_.for_each([&](Own& own) {
      for (std::size_t bin = 0; bin < kBins; ++bin) empty(own, bin);
      if (&own.sums == &sums) return;
      Executor(round_.team()).for_each("shares::total", vertices_in(own.sums.cover()), [&](Vertex v) {
        sums[v] += own.sums[v];
      });
    });
    round_.halo().add_to_owners(sums);
    return std::move(sums);
  }

 private:
  static constexpr std::size_t kBins = 64;
  static constexpr std::size_t kBurst = 256;

  struct Own {
    PerVertex<T> sums;
    std::array<std::vector<std::pair<Vertex, T>>, kBins> deferred;
  };

  // A run of ghosts has one bin, so that a cache line mostly has one lock.
  void defer(Worker worker, Vertex v, T amount) {
    std::size_t const bin = static_cast<std::size_t>(~v.index) / 64 % kBins;
    Own& own = owns_[worker];
    own.deferred[bin].emplace_back(v, amount);
    if (own.deferred[bin].size() == kBurst) empty(own, bin);
  }

  void empty(Own& own, std::size_t bin) {
    if (own.deferred[bin].empty()) return;
    std::lock_guard const lock((*locks_)[bin]);
    for (auto const& [v, amount] : own.deferred[bin]) owns_[kLead].sums[v] += amount;
    own.deferred[bin].clear();
  }

  Round& round_;
  mutable PerWorker<Own> owns_;
  std::unique_ptr<std::array<std::mutex, kBins>> locks_ = std::make_unique<std::array<std::mutex, kBins>>();
};

}  // namespace freshet
