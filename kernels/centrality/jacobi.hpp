// The passes of Jacobi's iteration, on any graph and executor. system.hpp has the equation.
#pragma once

#include "kernels/centrality/system.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet::jacobi {

// What a pass may lose of b − x + α·in, as a share of x + |r|, which is at least α·in.
inline constexpr double kPassRounding = (RowSum::kRoundings + 5) * kRoundoff;

// Views of the System's arrays.
template <class Memory>
struct Vectors {
  VertexView<double, Memory> z;
  VertexView<double, Memory> r;
  VertexView<std::uint32_t, Memory> degree;
  VertexView<double, Memory> strength;
  VertexView<bool, Memory> sources;
};

// The tags of the passes.
struct Forget {};
struct Pull {};
struct Sum {};
struct Shift {
  double amount;
  double share;
};
struct Measure {
  double mean;
  double factor;
};
struct Step {};

// Without `IsGeneral` there are no weights, and every vertex is included and a source.
template <class Graph, class Memory, bool IsGeneral = true>
struct Passes {
  static constexpr std::int32_t kRun = Graph::kRun;

  Graph graph;
  Coefficients equation;
  Vectors<Memory> at;

  KOKKOS_FUNCTION bool is_weighted() const { return IsGeneral && equation.is_weighted; }
  KOKKOS_FUNCTION bool includes(Owned v) const { return !IsGeneral || graph.includes(v); }
  KOKKOS_FUNCTION bool is_source(Owned v) const {
    return !IsGeneral || !equation.is_personal || at.sources[v];
  }
  KOKKOS_FUNCTION double b(Owned v) const { return is_source(v) ? equation.b : 0; }
  KOKKOS_FUNCTION double e(Owned v) const {
    return is_weighted() ? equation.e(at.strength[v]) : equation.e(at.degree[v]);
  }

  // Goes back to the first guess.
  KOKKOS_FUNCTION void operator()(Forget /*tag*/, Owned v) const {
    if (includes(v)) at.z[v] = b(v) / e(v);
  }

  // Computes r and the degrees for a run of kRun rows. It adds up what Sum would, if all vertices are
  // included.
  KOKKOS_FUNCTION void operator()(Pull /*tag*/, std::int64_t run, Totals& part) const {
    constexpr std::int32_t kAhead = 4;
    auto const from = static_cast<std::int32_t>(run * kRun);
    std::int32_t const to = from + kRun < graph.cover.owned ? from + kRun : graph.cover.owned;
    Kokkos::Array<RowSum, kRun> sums;
    if (!is_weighted()) graph.sums({from, to}, Side::in, at.z, sums.data());
    for (Owned v{from}; v.index != to && (is_weighted() || graph.directed); ++v.index) {
      RowSum& in = sums[v.index - from];
      if (is_weighted()) graph.prefetch(v, kAhead, Side::in), in = graph.weighted_sum(v, Side::in, at.z);
      if (graph.directed) in.terms = graph.degree(v, Side::out);
    }
    Totals own;  // which stays in registers, since this loop calls nothing
    for (Owned v{from}; v.index != to; ++v.index) {
      at.degree[v] = sums[v.index - from].terms;
      double const x = e(v) * at.z[v];
      own.r += at.r[v] = b(v) - x + equation.alpha * sums[v.index - from].total;
      own.sources += is_source(v) ? 1 : 0, own.x += x;
    }
    part.vertices += to - from, part.sources += own.sources, part.r += own.r, part.x += own.x;
  }

  // Adds up only the vertices, the sources, Σr and Σx.
  KOKKOS_FUNCTION void operator()(Sum /*tag*/, Owned v, Totals& part) const {
    if (!includes(v)) return;
    part.sources += is_source(v) ? 1 : 0;
    part.vertices += 1, part.r += at.r[v], part.x += e(v) * at.z[v];
  }

  // Adds `amount` to z where there is an edge, and takes `share` from r for each. It adds up what Sum would.
  KOKKOS_FUNCTION void operator()(Shift by, Owned v, Totals& part) const {
    if (!includes(v)) return;
    if (at.degree[v] > 0) at.z[v] += by.amount, at.r[v] -= by.share * at.degree[v];
    part.sources += 1, part.vertices += 1, part.r += at.r[v], part.x += e(v) * at.z[v];
  }

  // Takes `mean` from the sources' r and scales r and z by `factor`. Then it adds up all of Totals, which
  // stay in registers only if this is inlined.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Measure by, Owned v, Totals& part) const {
    if (!includes(v)) return;
    double const r = at.r[v] = (at.r[v] - (is_source(v) ? by.mean : 0)) * by.factor;
    if (by.factor != 1) at.z[v] *= by.factor;
    double const x = e(v) * at.z[v];
    double const size = std::abs(r);
    part = part + Totals{.vertices = 1,
                         .arcs = static_cast<double>(at.degree[v]),
                         .x = x,
                         .r = r,
                         .abs_r = size,
                         .squared_r = r * r,
                         .top_x = x,
                         .least_x = x,
                         .unsettled = static_cast<double>(size > 2 * kPassRounding * x),
                         .sources = static_cast<double>(is_source(v))};
  }

  // z ← z + r/e.
  KOKKOS_FUNCTION void operator()(Step /*tag*/, Owned v) const {
    if (includes(v)) at.z[v] = equation.stepped(at.z[v], at.r[v], e(v), is_source(v));
  }
};

}  // namespace freshet::jacobi
