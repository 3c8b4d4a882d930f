// The passes of Jacobi's iteration, on any graph and executor. system.hpp has the equation.
#pragma once

#include "kernels/centrality/system.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet::jacobi {

// What a pass may lose of b − x + α·in, as a share of x + |r|, which is at least α·in.
inline constexpr double kPassRounding = (RowSum::kRoundings + 5) * kRoundoff;

// Without `IsGeneral` there are no weights, and every vertex is included and a source.
template <class Memory, bool IsGeneral = true>
struct Vectors {
  Coefficients equation;
  VertexView<double, Memory> z;
  VertexView<double, Memory> r;
  VertexView<std::uint32_t, Memory> degree;
  VertexView<double, Memory> strength;
  VertexView<bool, Memory> sources;

  KOKKOS_FUNCTION bool is_weighted() const { return IsGeneral && equation.is_weighted; }
  KOKKOS_FUNCTION double e(Owned v) const {
    return is_weighted() ? equation.e(strength[v]) : equation.e(degree[v]);
  }
  KOKKOS_FUNCTION bool is_source(Owned v) const { return !IsGeneral || !equation.is_personal || sources[v]; }
  KOKKOS_FUNCTION double b(Owned v) const { return is_source(v) ? equation.b : 0; }
  template <class Graph>
  KOKKOS_FUNCTION bool has(Graph const& graph, Owned v) const {
    return !IsGeneral || graph.includes(v);
  }
};

// A row of Aᵀ times the values.
template <class Graph, class Values>
KOKKOS_FUNCTION RowSum gather(Graph const& graph, bool is_weighted, Owned v, Values const& values) {
  return is_weighted ? graph.weighted_sum(v, Side::in, values) : graph.sum(v, Side::in, values);
}

template <class Exec, class Graph, class V>
void forget(Exec const& exec, Graph const& graph, V const& at) {
  exec.for_each(
      "jacobi::forget", owned_in(graph.cover), KOKKOS_LAMBDA(Owned v) {
        if (at.has(graph, v)) at.z[v] = at.b(v) / at.e(v);
      });
}

// Returns what sum() would, if the graph includes all vertices.
template <class Exec, class Graph, class V>
Totals pull(Exec const& exec, Graph const& graph, V const& at) {
  constexpr std::int32_t kRun = Graph::kRun;
  constexpr std::int32_t kAhead = 4;
  return exec.template reduce<Totals>(
      "jacobi::pull", in_chunks(indices((graph.cover.owned + kRun - 1) / kRun), 256 / kRun),
      KOKKOS_LAMBDA(std::int64_t ordinal, Totals & part) {
        auto const from = static_cast<std::int32_t>(ordinal * kRun);
        std::int32_t const to = from + kRun < graph.cover.owned ? from + kRun : graph.cover.owned;
        Kokkos::Array<RowSum, kRun> sums;
        if (!at.is_weighted()) graph.sums({from, to}, Side::in, at.z, sums.data());
        for (Owned v{from}; v.index != to && (at.is_weighted() || graph.directed); ++v.index) {
          RowSum& in = sums[v.index - from];
          if (at.is_weighted())
            graph.prefetch(v, kAhead, Side::in), in = graph.weighted_sum(v, Side::in, at.z);
          if (graph.directed) in.terms = graph.degree(v, Side::out);
        }
        Totals run;  // which stays in registers, since this loop calls nothing
        for (Owned v{from}; v.index != to; ++v.index) {
          at.degree[v] = sums[v.index - from].terms;
          double const x = at.e(v) * at.z[v];
          run.r += at.r[v] = at.b(v) - x + at.equation.alpha * sums[v.index - from].total;
          run.sources += at.is_source(v) ? 1 : 0, run.x += x;
        }
        part.vertices += to - from, part.sources += run.sources, part.r += run.r, part.x += run.x;
      });
}

// Only the vertices, the sources, Σr and Σx.
template <class Exec, class Graph, class V>
Totals sum(Exec const& exec, Graph const& graph, V const& at) {
  return exec.template reduce<Totals>(
      "jacobi::sum", owned_in(graph.cover), KOKKOS_LAMBDA(Owned v, Totals & part) {
        if (!at.has(graph, v)) return;
        part.sources += at.is_source(v) ? 1 : 0;
        part.vertices += 1, part.r += at.r[v], part.x += at.e(v) * at.z[v];
      });
}

// Adds `amount` to z where there is an edge, and takes `share` from r for each. Returns what sum() would.
template <class Exec, class Graph, class V>
Totals shift(Exec const& exec, Graph const& graph, V const& at, double amount, double share) {
  return exec.template reduce<Totals>(
      "jacobi::shift", owned_in(graph.cover), KOKKOS_LAMBDA(Owned v, Totals & part) {
        if (!at.has(graph, v)) return;
        if (at.degree[v] > 0) at.z[v] += amount, at.r[v] -= share * at.degree[v];
        part.sources += 1, part.vertices += 1, part.r += at.r[v], part.x += at.e(v) * at.z[v];
      });
}

// Takes `mean` from the sources' r, and scales r and z by `factor`, first.
template <class Exec, class Graph, class V>
Totals measure(Exec const& exec, Graph const& graph, V const& at, double mean, double factor) {
  return exec.template reduce<Totals>(
      "jacobi::measure", owned_in(graph.cover), KOKKOS_LAMBDA(Owned v, Totals & part) {
        if (!at.has(graph, v)) return;
        double const r = at.r[v] = (at.r[v] - (at.is_source(v) ? mean : 0)) * factor;
        if (factor != 1) at.z[v] *= factor;
        double const x = at.e(v) * at.z[v];
        double const size = std::abs(r);
        part = part + Totals{1,
                             static_cast<double>(at.degree[v]),
                             x,
                             r,
                             size,
                             r * r,
                             x,
                             x,
                             static_cast<double>(size > 2 * kPassRounding * x),
                             static_cast<double>(at.is_source(v))};
      });
}

template <class Exec, class Graph, class V>
void step(Exec const& exec, Graph const& graph, V const& at) {
  exec.for_each(
      "jacobi::step", owned_in(graph.cover), KOKKOS_LAMBDA(Owned v) {
        if (at.has(graph, v)) at.z[v] = at.equation.stepped(at.z[v], at.r[v], at.e(v), at.is_source(v));
      });
}

}  // namespace freshet::jacobi
