// The vertices that lists have in common, and the counts that come of them, as suits each executor.
//
// A kernel captures `view()`. It opens one list, meets it with others, and closes it.
#pragma once

#include <freshet/analysis.hpp>

#include "kernels/exec/mirror.hpp"

namespace freshet::triangles {

// A worker marks the open list in an array of its own, and has its own counts.
template <class Exec>
class Intersections {
 public:
  static constexpr bool kNeedsOrder = false;

  struct Open {
    Neighbours list;
    VertexSpan<bool> marked;
    Vertex* common;
    Shares<std::int64_t>::Part counts;

    // Credits each vertex that is in both lists, and returns how many are.
    KOKKOS_FUNCTION std::int64_t meet(Neighbours other) const {
      std::int64_t count = 0;
      for (Vertex const w : other) {
        common[count] = w;
        count += static_cast<std::int64_t>(marked[w]);
      }
      for (Vertex const w : Neighbours(common, count)) counts.add(w, 1);
      return count;
    }
    KOKKOS_FUNCTION void credit(Vertex v, std::int64_t amount) const { counts.add(v, amount); }
    KOKKOS_FUNCTION void close() const {
      for (Vertex const v : list) marked[v] = false;
    }
  };
  struct Handle {
    Intersections* all;
    FRESHET_HOST_ONLY
    KOKKOS_FUNCTION Open open(Neighbours list) const { return all->open(list); }
  };

  Intersections(Round& round, Exec const& exec) : exec_(exec), scratch_(exec.workers()), counts_(round) {
    scratch_.for_each([&](Scratch& scratch) { scratch.marked.grow(round.cover()); });
  }

  [[nodiscard]] Handle view() { return Handle{this}; }
  // Collective. Of the owned vertices, over all ranks.
  PerVertex<std::int64_t> counts() && { return std::move(counts_).total(); }

 private:
  struct Scratch {
    PerVertex<bool> marked;
    std::vector<Vertex> common;
  };

  Open open(Neighbours list) {
    Scratch& scratch = scratch_[exec_.worker()];
    if (scratch.common.size() <= list.size()) scratch.common.resize(list.size() + 1);
    for (Vertex const v : list) scratch.marked[v] = true;
    return {list, scratch.marked, scratch.common.data(), counts_.part(exec_.worker())};
  }

  Exec exec_;
  PerWorker<Scratch> scratch_;
  Shares<std::int64_t> counts_;
};

// A device has too many threads for that. They merge lists that are in order, and share the counts.
template <>
class Intersections<DeviceExecutor> {
 public:
  static constexpr bool kNeedsOrder = true;

  struct Open {
    VertexView<std::int64_t, DeviceExecutor::Memory> counts;
    Neighbours list;

    KOKKOS_FUNCTION Open open(Neighbours given) const { return {counts, given}; }
    KOKKOS_FUNCTION std::int64_t meet(Neighbours other) const {
      std::int64_t count = 0;
      for (std::size_t i = 0, j = 0; i < list.size() && j < other.size();) {
        std::int32_t const mine = list[i].index;
        std::int32_t const theirs = other[j].index;
        if (mine == theirs) credit(Vertex{mine}, 1), ++count;
        i += mine <= theirs ? 1 : 0;
        j += theirs <= mine ? 1 : 0;
      }
      return count;
    }
    KOKKOS_FUNCTION void credit(Vertex v, std::int64_t amount) const {
      DeviceAtomics().fetch_add(counts[v], amount);
    }
    KOKKOS_FUNCTION void close() const {}
  };

  Intersections(Round& round, DeviceExecutor const& exec)
      : round_(round), counts_(round.cover()), mirror_(exec, counts_) {}

  [[nodiscard]] Open view() const { return {mirror_.view(), {}}; }
  PerVertex<std::int64_t> counts() && {
    mirror_.download();
    round_.halo().add_to_owners(counts_);
    return std::move(counts_);
  }

 private:
  Round& round_;
  PerVertex<std::int64_t> counts_;
  VertexMirror<std::int64_t, DeviceExecutor> mirror_;
};

}  // namespace freshet::triangles
