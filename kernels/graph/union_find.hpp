// Sets of a rank's vertices and ghosts, which the workers of a kernel join at the same time.
//
// A root hooks under one that appeared earlier, and a ghost under any owned vertex, so there are no cycles.
// Every value that a racing worker reads is some ancestor.
#pragma once

#include "kernels/exec/mirror.hpp"

namespace freshet {

// What a kernel holds of a UnionFind.
template <class Exec>
struct UnionFindView {
  VertexView<std::int32_t, typename Exec::Memory> parents;
  VertexView<std::int32_t, typename Exec::Memory> leaders;  // at the roots
  typename Exec::Atomics atomics;

  // As a kernel itself, it puts each vertex in a set of its own.
  KOKKOS_FUNCTION void operator()(Vertex v) const {
    parents[v] = v.index;
    if (!v.is_ghost()) leaders[v] = v.index;
  }

  KOKKOS_FUNCTION Vertex parent(Vertex v) const { return Vertex{atomics.load(parents[v])}; }

  KOKKOS_FUNCTION Vertex find(Vertex v) const {
    for (Vertex above = parent(v); above != v; above = parent(v)) {
      Vertex const further = parent(above);
      if (further != above) atomics.store(parents[v], further.index);
      v = further;
    }
    return v;
  }

  // Returns what was then the root of both.
  KOKKOS_FUNCTION Vertex join(Vertex a, Vertex b) const {
    for (;;) {
      a = find(a);
      b = find(b);
      bool const a_wins = static_cast<std::uint32_t>(a.index) <= static_cast<std::uint32_t>(b.index);
      Vertex const root = a_wins ? a : b;
      Vertex const other = a_wins ? b : a;
      if (a == b || atomics.replace(parents[other], other.index, root.index)) return root;
    }
  }

  // After all joins: makes `v` its set's leader if `beats(v, leader)`. A set starts with its root.
  template <class Beats>
  KOKKOS_FUNCTION void propose(Owned v, Beats const& beats) const {
    std::int32_t& place = leaders[find(v)];
    for (Owned held{atomics.load(place)}; beats(v, held); held = Owned{atomics.load(place)}) {
      if (atomics.replace(place, held.index, v.index)) return;
    }
  }
  // After all proposals, for a set that has an owned vertex.
  KOKKOS_FUNCTION Owned leader(Vertex v) const { return Owned{leaders[find(v)]}; }
};

template <class Exec>
class UnionFind {
 public:
  UnionFind(Exec const& exec, Cover cover)
      : exec_(exec),
        parents_(cover),
        leaders_({cover.owned, 0}),
        parents_mirror_(exec, parents_),
        leaders_mirror_(exec, leaders_) {
    exec.for_each("union_find::separate", vertices_in(cover), view());
  }

  [[nodiscard]] UnionFindView<Exec> view() const {
    return {parents_mirror_.view(), leaders_mirror_.view(),
            exec_.atomics(in_chunks(vertices_in(parents_.cover())))};
  }

  // Between launches. Returns a function that gives a vertex's root.
  [[nodiscard]] auto roots_on_host() const {
    parents_mirror_.download();
    return
        [sets = UnionFindView<Executor>{view_of(parents_), {}, {false}}](Vertex v) { return sets.find(v); };
  }

 private:
  Exec exec_;
  PerVertex<std::int32_t> parents_;
  PerVertex<std::int32_t> leaders_;
  VertexMirror<std::int32_t, Exec> parents_mirror_;
  VertexMirror<std::int32_t, Exec> leaders_mirror_;
};

}  // namespace freshet
