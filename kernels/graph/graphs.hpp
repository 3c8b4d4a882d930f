// A round's graph as a small value that a kernel holds: the live rows, the rows at a tracker's position, or a
// copy. All three have the same methods, which are described in LiveRows, and none is virtual. So a kernel
// that is a template over them has one source for all modes. with_graph() picks the one for a round.
#pragma once

#include "base/compensated_sum.hpp"
#include "kernels/exec/mirror.hpp"
#include "kernels/graph/readers.hpp"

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
  // sums() takes at most so many rows at a time.
  static constexpr std::int32_t kRun = 128;
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION void sums(OwnedRange run, Side side, VertexView<double> const& values, RowSum* each) const {
    reader().sums(run, side, values.span(), each);
  }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION RowSum weighted_sum(Owned v, Side side, VertexView<double> const& values) const {
    return reader().weighted_sum(v, side, values.span());
  }
  FRESHET_HOST_ONLY
  KOKKOS_FUNCTION std::optional<Vertex> first_marked(Owned v, Side side,
                                                     VertexView<bool> const& marked) const {
    return reader().first_marked(v, side, marked.span());
  }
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
    constexpr std::size_t kBlock = RowSum::kRoundings - 4;  // terms that are added up plainly
    Neighbours const terms = row(v, side);
    CompensatedSum total;
    for (std::size_t from = 0; from < terms.size(); from += kBlock) {
      double block = 0;
      for (std::size_t at = from; at < from + kBlock && at < terms.size(); ++at) block += values[terms[at]];
      total += block;
    }
    return {total.value(), degree(v, side)};
  }
  static constexpr std::int32_t kRun = 1;
  KOKKOS_FUNCTION void sums(OwnedRange run, Side side, VertexView<double, Memory> const& values,
                            RowSum* each) const {
    *each = sum({run.from}, side, values);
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
  KOKKOS_FUNCTION std::optional<Vertex> first_marked(Owned v, Side side,
                                                     VertexView<bool, Memory> const& marked) const {
    for (Vertex const u : row(v, side)) {
      if (marked[u]) return u;
    }
    return {};
  }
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
