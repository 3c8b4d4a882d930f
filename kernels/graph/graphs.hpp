// A round's graph as a small value that a kernel holds: the live rows, the rows at a tracker's position, or a
// copy. All three have the same methods, which are described in LiveRows, and none is virtual. So a kernel
// that is a template over them has one source for all modes. with_graph() picks the one for a round.
#pragma once

#include "base/compensated_sum.hpp"
#include "kernels/exec/mirror.hpp"
#include "kernels/graph/readers.hpp"
#include "partition/readers/sum_over.hpp"

namespace freshet {

// The store, through the reader of the worker that calls.
template <bool IsLive>
class StoreGraph {
 public:
  explicit StoreGraph(Round& round)
      : cover(round.cover()),
        directed(round.directed()),
        round_(&round),
        readers_(&round.readers()),
        presence_(readers_->presence()),
        exec_(round.team()) {}

  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION bool includes(Vertex v) const { return presence_ == nullptr || presence_->has(v); }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION Neighbours row(Owned v, Side side) const { return reader().row(v, side); }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION std::uint32_t degree(Owned v, Side side) const { return reader().degree(v, side); }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION std::uint32_t rough_degree(Owned v, Side side) const {
    return reader().rough_degree(v, side);
  }
  // Asks for the cache lines of the row that is `ahead` after that of `v`.
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION void prefetch(Owned v, std::int32_t ahead, Side side) const {
    if (v.index + ahead < cover.owned) reader().prefetch(Owned{v.index + ahead}, side);
  }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION RowSum sum(Owned v, Side side, VertexView<double> const& values) const {
    return reader().sum(v, side, values.span());
  }
  // sums() and first_marked() take at most so many rows at a time.
  static constexpr std::int32_t kRun = 128;
  FRESHET_HOST_ONLY
  template <class Value>
  KOKKOS_FUNCTION void sums(OwnedRange run, Side side, VertexView<Value> const& values, RowSum* each) const {
    reader().sums(run, side, values.span(), each);
  }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION RowSum weighted_sum(Owned v, Side side, VertexView<double> const& values) const {
    return reader().weighted_sum(v, side, values.span());
  }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION void first_marked(std::span<Owned const> run, Side side, VertexView<bool> const& marked,
                                    Vertex* each) const {
    reader().first_marked(run, side, marked.span(), each);
  }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION Neighbours some(Owned v) const { return reader().some(v); }
  // Over all vertices, every edge at least once. A live edge is decided here, once, and joins the witness.
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION Neighbours edges_from(Owned u) const {
    return IsLive ? readers_->decide(exec_.worker(), u).vertices : row(u, Side::out);
  }
  static constexpr bool kKnowsAliases = true;
  // The index by which the owner of its neighbour `v` knows `u`. If there is none, their edge came after
  // `first`, and may be left out.
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION std::optional<Vertex> alias(Owned u, Vertex v) const {
    return v.is_ghost() ? readers_->aliases(exec_.worker()).at(*round_, u, round_->id(v).owner) : Vertex(u);
  }
  [[nodiscard]] Neighbours adjacent(Owned v) const {
    return directed ? reader().adjacent(v) : row(v, Side::out);
  }

  Cover cover;
  bool directed;

 private:
  [[nodiscard]] std::conditional_t<IsLive, LiveRows, ExactRows>& reader() const {
    if constexpr (IsLive) {
      return readers_->live(exec_.worker());
    } else {
      return readers_->exact(exec_.worker());
    }
  }

  Round* round_;
  Readers* readers_;
  Presence const* presence_;
  Executor exec_;
};

using LiveGraph = StoreGraph<true>;
using ExactGraph = StoreGraph<false>;

// A Csr's rows, in the host's memory or a device's.
template <class Memory>
struct CsrView {
  View<std::size_t, Memory> offsets;
  View<Vertex, Memory> neighbours;
  View<double, Memory> weights;  // empty if all weigh 1, or if they were not asked for

  KOKKOS_FUNCTION Neighbours operator[](Owned v) const {
    return {neighbours.data() + offsets(v.index), neighbours.data() + offsets(v.index + 1)};
  }
};

// Holds a Csr where the executor's kernels can read it; see mirror.hpp.
template <class Exec>
class CsrMirror {
 public:
  CsrMirror(Exec const& exec, Csr const& csr, bool with_weights = false)
      : offsets_(exec, csr.offsets.all()),
        neighbours_(exec, csr.neighbours.all()),
        weights_(exec, csr.weights.slice(0, with_weights ? csr.weights.size() : 0)) {}
  [[nodiscard]] CsrView<typename Exec::Memory> view() const {
    return {offsets_.view(), neighbours_.view(), weights_.view()};
  }

 private:
  Mirror<std::size_t, Exec> offsets_;
  Mirror<Vertex, Exec> neighbours_;
  Mirror<double, Exec> weights_;
};

// A copy, in the host's memory or a device's.
template <class Memory>
struct CsrGraph {
  Cover cover;
  bool directed;
  VertexView<bool, Memory> picked;
  CsrView<Memory> out;
  CsrView<Memory> in;

  KOKKOS_FUNCTION bool includes(Vertex v) const { return picked[v]; }
  KOKKOS_FUNCTION Neighbours row(Owned v, Side side) const { return side == Side::out ? out[v] : in[v]; }
  KOKKOS_FUNCTION std::uint32_t degree(Owned v, Side side) const {
    return static_cast<std::uint32_t>(row(v, side).size());
  }
  KOKKOS_FUNCTION std::uint32_t rough_degree(Owned v, Side side) const { return degree(v, side); }
  KOKKOS_FUNCTION void prefetch(Owned /*v*/, std::int32_t /*ahead*/, Side /*side*/) const {}
  KOKKOS_FUNCTION RowSum sum(Owned v, Side side, VertexView<double, Memory> const& values) const {
    return {sum_over(row(v, side), values), degree(v, side)};
  }
  static constexpr std::int32_t kRun = std::is_same_v<Memory, Kokkos::HostSpace> ? 128 : 1;
  template <class Value>
  KOKKOS_FUNCTION void sums(OwnedRange run, Side side, VertexView<Value, Memory> const& values,
                            RowSum* each) const {
    for (Owned v{run.from}; v.index != run.to; ++v.index)
      *each++ = {sum_over(row(v, side), values), degree(v, side)};
  }
  KOKKOS_FUNCTION RowSum weighted_sum(Owned v, Side side, VertexView<double, Memory> const& values) const {
    CsrView<Memory> const& rows = side == Side::out ? out : in;
    if (rows.weights.size() == 0) return sum(v, side, values);
    constexpr std::size_t kBlock = RowSum::kRoundings - 5;
    std::size_t const end = rows.offsets(v.index + 1);
    CompensatedSum total;
    for (std::size_t from = rows.offsets(v.index); from < end; from += kBlock) {
      double block = 0;
      for (std::size_t at = from; at < from + kBlock && at < end; ++at)
        block += rows.weights(at) * values[rows.neighbours(at)];
      total += block;
    }
    return {total.value(), degree(v, side)};
  }
  KOKKOS_FUNCTION void first_marked(std::span<Owned const> run, Side side,
                                    VertexView<bool, Memory> const& marked, Vertex* each) const {
    for (Owned const v : run) {
      Neighbours const all = row(v, side);
      std::size_t at = 0;
      while (at < all.size() && !marked[all[at]]) ++at;
      *each++ = at < all.size() ? all[at] : Vertex(v);
    }
  }
  KOKKOS_FUNCTION Neighbours some(Owned v) const { return out[v]; }
  KOKKOS_FUNCTION Neighbours edges_from(Owned u) const { return out[u]; }
  // A copy knows no aliases, though each of its edges has one. The host must look it up.
  static constexpr bool kKnowsAliases = false;
  KOKKOS_FUNCTION std::optional<Vertex> alias(Owned u, Vertex /*v*/) const { return Vertex(u); }
};

// Holds a Copy where the executor's kernels can read it.
template <class Exec>
class CopyMirror {
 public:
  CopyMirror(Exec const& exec, Copy const& copy, bool with_weights = !Exec::kIsDevice)
      : directed_(copy.directed),
        picked_(exec, copy.picked),
        out_(exec, copy.sides[0], with_weights),
        in_(exec, copy.sides[1], with_weights) {}

  [[nodiscard]] CsrGraph<typename Exec::Memory> graph() const {
    return {picked_.view().cover, directed_, picked_.view(), out_.view(), (directed_ ? in_ : out_).view()};
  }

 private:
  bool directed_;
  VertexMirror<bool, Exec> picked_;
  CsrMirror<Exec> out_;
  CsrMirror<Exec> in_;
};

// The owned vertices in runs of Graph::kRun, for kernels whose loops should call nothing.
template <class Graph>
struct Runs {
  std::int64_t size;
  std::int64_t grain;
  std::int32_t owned;

  constexpr OwnedRange operator[](std::int64_t at) const {
    auto const from = static_cast<std::int32_t>(at * Graph::kRun);
    return {from, from + Graph::kRun < owned ? from + Graph::kRun : owned};
  }
};
// A worker takes about `grain` vertices at a time.
template <class Graph>
constexpr Runs<Graph> runs_in(Graph const& graph, std::int64_t grain = kLightGrain) {
  return {(graph.cover.owned + Graph::kRun - 1) / Graph::kRun, grain / Graph::kRun, graph.cover.owned};
}

// Calls `kernel(exec, graph)` with the round's graph. A copy goes to where `OnCopy` runs.
template <class OnCopy = CopyExecutor, class Kernel>
auto with_graph(Round& round, Kernel const& kernel) {
  Executor const host(round.team());
  if (round.mode() == Mode::live) return kernel(host, LiveGraph(round));
  if (round.mode() == Mode::track) return kernel(host, ExactGraph(round));
  OnCopy const exec(round.team());
  return kernel(exec, CopyMirror(exec, round.copy()).graph());
}

// On the host, in a graph that stands still: calls `visit(worker, v, neighbours)`, with direction ignored.
template <class Range, class Visit>
void for_each_adjacency(Round& round, char const* label, Range const& vertices, Visit const& visit) {
  Executor const exec(round.team());
  ExactGraph const exact(round);
  bool const is_copy = round.mode() == Mode::copy;
  exec.for_each(label, in_chunks(vertices), [&](Owned v) {
    Worker const worker = exec.worker();
    if (!is_copy) return visit(worker, v, exact.adjacent(v));
    CopiedRows& rows = round.readers().copied(worker);
    visit(worker, v, exact.directed ? rows.adjacent(v) : rows.row(v, Side::out));
  });
}

// Returns a Csr whose row `v` has `length(v)` places, for the caller to fill. `length` may be called twice.
template <class Length>
Csr allocate_csr(Executor const& exec, IndexRange<Owned> rows, Length const& length) {
  Csr csr{Array<std::size_t>(rows.size + 1)};
  csr.neighbours = Array<Vertex>(
      exec.scan<std::size_t>("csr::offsets", rows, [&](Owned v, std::size_t& end, bool is_final) {
        end += length(v);
        if (is_final) csr.offsets[v.index + 1] = end;
      }));
  return csr;
}

}  // namespace freshet
