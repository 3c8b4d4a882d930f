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
  VertexView<float, Memory> coarse{};  // z itself, if the next pass is to gather floats; otherwise empty
};

// The tags of the passes.
struct Forget {};
struct Coarsen {};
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

// Each takes a run of vertices. Without `IsGeneral` there are no weights, and every vertex is included and a
// source.
template <class Graph, class Memory, bool IsGeneral = true>
struct Passes {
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
  KOKKOS_FUNCTION void operator()(Forget /*tag*/, OwnedRange run) const {
    for (Owned v{run.from}; v.index != run.to; ++v.index) {
      if (includes(v)) at.z[v] = b(v) / e(v);
    }
  }

  // Rounds z to floats, which take half the cache. The pass after it is as true for that z as for any other.
  KOKKOS_FUNCTION void operator()(Coarsen /*tag*/, OwnedRange run) const {
    Vectors<Memory> const own = at;
#pragma omp simd
    for (std::int32_t v = run.from; v < run.to; ++v)
      own.z[{v}] = own.coarse[{v}] = static_cast<float>(own.z[{v}]);
  }

  // Computes r and the degrees. It adds up what Sum would, if all vertices are included.
  KOKKOS_FUNCTION void operator()(Pull /*tag*/, OwnedRange run, Totals& part) const {
    constexpr std::int32_t kAhead = 4;
    Kokkos::Array<RowSum, Graph::kRun> sums;
    if (at.coarse.cover.owned > 0) {
      graph.sums(run, Side::in, at.coarse, sums.data());
    } else if (!is_weighted()) {
      graph.sums(run, Side::in, at.z, sums.data());
    }
    for (Owned v{run.from}; v.index != run.to && (is_weighted() || graph.directed); ++v.index) {
      RowSum& in = sums[v.index - run.from];
      if (is_weighted()) graph.prefetch(v, kAhead, Side::in), in = graph.weighted_sum(v, Side::in, at.z);
      if (graph.directed) in.terms = graph.degree(v, Side::out);
    }
    for (std::int32_t v = run.from; v < run.to; ++v) at.degree[{v}] = sums[v - run.from].terms;
    Passes const own = *this;  // which no store can alter
    double sources = 0, all_r = 0, all_x = 0;
#pragma omp simd reduction(+ : sources, all_r, all_x)
    for (std::int32_t v = run.from; v < run.to; ++v) {
      double const x = own.e({v}) * own.at.z[{v}];
      double const r = own.b({v}) - x + own.equation.alpha * sums[v - run.from].total;
      own.at.r[{v}] = r;
      sources += own.is_source({v}) ? 1 : 0, all_r += r, all_x += x;
    }
    part.vertices += run.to - run.from, part.sources += sources, part.r += all_r, part.x += all_x;
  }

  // Adds up only the vertices, the sources, Σr and Σx.
  KOKKOS_FUNCTION void operator()(Sum /*tag*/, OwnedRange run, Totals& part) const {
    for (Owned v{run.from}; v.index != run.to; ++v.index) {
      if (!includes(v)) continue;
      part.sources += is_source(v) ? 1 : 0;
      part.vertices += 1, part.r += at.r[v], part.x += e(v) * at.z[v];
    }
  }

  // Adds `amount` to z where there is an edge, and takes `share` from r for each. It adds up what Sum would.
  KOKKOS_FUNCTION void operator()(Shift by, OwnedRange run, Totals& part) const {
    Passes const own = *this;
    double vertices = 0, all_r = 0, all_x = 0;
#pragma omp simd reduction(+ : vertices, all_r, all_x)
    for (std::int32_t v = run.from; v < run.to; ++v) {
      if (!own.includes({v})) continue;
      auto const degree = static_cast<std::int32_t>(own.at.degree[{v}]);
      double const z = own.at.z[{v}] += by.amount * static_cast<std::int32_t>(degree > 0);
      double const r = own.at.r[{v}] -= by.share * degree;
      vertices += 1, all_r += r, all_x += own.e({v}) * z;
    }
    part.sources += vertices, part.vertices += vertices, part.r += all_r, part.x += all_x;
  }

  // Takes `mean` from the sources' r and scales r and z by `factor`. Then it adds up all of Totals.
  KOKKOS_FUNCTION void operator()(Measure by, OwnedRange run, Totals& part) const {
    for (Owned v{run.from}; by.factor != 1 && v.index != run.to; ++v.index) {
      if (includes(v)) at.z[v] *= by.factor;
    }
    Passes const own = *this;
    double vertices = 0, arcs = 0, all_x = 0, all_r = 0, abs_r = 0, squared_r = 0, unsettled = 0, sources = 0;
    double top_x = part.top_x, least_x = part.least_x;
#pragma omp simd reduction(+ : vertices, arcs, all_x, all_r, abs_r, squared_r, unsettled, sources) reduction(max : top_x) reduction(min : least_x)
    for (std::int32_t v = run.from; v < run.to; ++v) {
      if (!own.includes({v})) continue;
      double const r = own.at.r[{v}] = (own.at.r[{v}] - (own.is_source({v}) ? by.mean : 0)) * by.factor;
      double const x = own.e({v}) * own.at.z[{v}];
      vertices += 1, arcs += static_cast<std::int32_t>(own.at.degree[{v}]),
          sources += own.is_source({v}) ? 1 : 0;
      all_x += x, all_r += r, abs_r += std::abs(r), squared_r += r * r;
      top_x = top_x < x ? x : top_x;
      least_x = x < least_x ? x : least_x;
      unsettled += static_cast<std::int32_t>(std::abs(r) > 2 * kPassRounding * x);
    }
    part = part + Totals{vertices, arcs, all_x, all_r, abs_r, squared_r, top_x, least_x, unsettled, sources};
  }

  // z ← z + r/e.
  KOKKOS_FUNCTION void operator()(Step /*tag*/, OwnedRange run) const {
    Passes const own = *this;
#pragma omp simd
    for (std::int32_t v = run.from; v < run.to; ++v) {
      if (own.includes({v}))
        own.at.z[{v}] = own.equation.stepped(own.at.z[{v}], own.at.r[{v}], own.e({v}), own.is_source({v}));
    }
  }
};

}  // namespace freshet::jacobi
