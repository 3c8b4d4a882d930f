#include "kernels/centrality/system.hpp"

#include <cmath>

#include <freshet/analysis.hpp>

#include "base/compensated_sum.hpp"
#include "kernels/centrality/jacobi.hpp"
#include "kernels/graph/weights.hpp"

namespace freshet {
namespace {

// What a total of numbers that are not negative may lose, as a share of itself.
constexpr double kTotalRounding = 1e-9;

constexpr std::int64_t kRowsInChunk = 256;
// Floats pay where z outgrows the cache and each value is gathered often.
constexpr double kLeastToCoarsen = 1 << 15;
constexpr double kLeastDegreeToCoarsen = 8;
// Their rounding alone may hold the residual at 2⁻²³/(1 − α), so doubles take over before that.
constexpr double kFinestCoarse = 2e-7;

struct Greatest {
  double value = 1;
  constexpr Greatest operator+(Greatest other) const { return {std::max(value, other.value)}; }
};

// A row of Aᵀ times the values.
template <class Graph>
double row_product(Graph const& graph, bool is_weighted, Owned v, VertexView<double> const& values) {
  return (is_weighted ? graph.weighted_sum(v, Side::in, values) : graph.sum(v, Side::in, values)).total;
}

}  // namespace

struct System::OnCopy {
  OnCopy(Round const& round, System const& system)
      : exec(round.team()),
        copy(exec, round.copy(), system.problem.weighted),
        z(exec, system.z),
        r(exec, system.r),
        degree(exec, system.degree),
        strength(exec, system.strength),
        sources(exec, system.sources_) {}

  CopyExecutor exec;
  CopyMirror<CopyExecutor> copy;
  VertexMirror<double, CopyExecutor> z;
  VertexMirror<double, CopyExecutor> r;
  VertexMirror<std::uint32_t, CopyExecutor> degree;
  VertexMirror<double, CopyExecutor> strength;
  VertexMirror<bool, CopyExecutor> sources;
};

System::System(Problem const& given) : problem(given), alpha(given.alpha.value_or(0)), named_(given.from) {}
System::~System() = default;

bool System::is_general(Round const& round) const {
  return problem.weighted || is_personal() || round.drops_isolated() || round.mode() == Mode::copy;
}

// Calls `launch(exec, passes)`, with the passes over the round's graph and the executor that can run them.
template <class Launch>
auto System::with_passes(Round& round, Launch const& launch) {
  if (on_copy_) {
    using Memory = CopyExecutor::Memory;
    jacobi::Vectors<Memory> const vectors{on_copy_->z.view(), on_copy_->r.view(), on_copy_->degree.view(),
                                          on_copy_->strength.view(), on_copy_->sources.view()};
    return launch(on_copy_->exec,
                  jacobi::Passes<CsrGraph<Memory>, Memory>{on_copy_->copy.graph(), coefficients(), vectors});
  }
  jacobi::Vectors<Executor::Memory> const vectors{view_of(z),        view_of(r),        view_of(degree),
                                                  view_of(strength), view_of(sources_), view_of(coarse_)};
  return with_graph<Executor>(round, [&]<class Graph>(Executor const& exec, Graph const& graph) {
    if (is_general(round))
      return launch(exec, jacobi::Passes<Graph, Executor::Memory>{graph, coefficients(), vectors});
    return launch(exec, jacobi::Passes<Graph, Executor::Memory, false>{graph, coefficients(), vectors});
  });
}

template <class Pass>
void System::for_each(Round& round, char const* label, Pass pass) {
  with_passes(round, [&](auto const& exec, auto const& passes) {
    exec.for_each(label, runs_in(passes.graph), tagged(pass, passes));
  });
}

template <class Pass>
Totals System::reduce(Round& round, char const* label, Pass pass, std::int64_t grain) {
  return with_passes(round, [&](auto const& exec, auto const& passes) {
    return exec.template reduce<Totals>(label, runs_in(passes.graph, grain), tagged(pass, passes));
  });
}

// PageRank's residual is ‖r − mean(r)‖₁ ≤ Σ|r| + |Σr|.
double System::residual(Totals const& totals) const {
  if (totals.sources == 0) return 0;
  return (std::abs(totals.abs_r) + (is_pagerank() ? std::abs(totals.r) : 0)) / scale(totals) +
         allowance(totals);
}

// For PageRank an error counts in both of those terms, and table() rounds each score three times.
double System::allowance(Totals const& totals) const {
  return is_pagerank() ? 2 * rounding / totals.x + 6 * kRoundoff : rounding / totals.vertices;
}

OwnedRange System::grow(Cover cover) {
  pulled_.reset();
  r.grow(cover);
  degree.grow({cover.owned, 0});
  if (problem.weighted) strength.grow({cover.owned, 0});
  if (is_personal()) sources_.grow({cover.owned, 0});
  return z.grow(cover, first_score());
}

void System::seed(Round& round) {
  OwnedRange const fresh = grow(round.cover());
  double const guess = is_personal() ? 0 : std::max(b, coefficients().floor);
  with_graph<Executor>(round, [&](Executor const& exec, auto const& graph) {
    exec.for_each("jacobi::seed", IndexRange<Owned>{fresh.from, fresh.to - fresh.from}, [&](Owned v) {
      degree[v] = graph.degree(v, Side::out);
      z[v] = guess / e(v);
    });
  });
  if (is_personal()) mark_sources(round);
}

void System::mark_sources(Round& round) {
  for (Owned const v : marked_) sources_[v] = false;
  marked_ = named_.find(round);
  for (Owned const v : marked_) {
    sources_[v] = true;
    if (z[v] <= 0) z[v] = 1 / e(v);
  }
}

// The scores stay, and are a far better guess than z would be. On the live graph the strengths may be of no
// one position, but then neither is any pass from this `first`.
void System::weigh(Round& round) {
  if (!problem.weighted || std::exchange(weighed_at_, round.first()) == round.first()) return;
  Executor const exec(round.team());
  exec.for_each("jacobi::weigh", in_chunks(owned_in(round.cover())), [&](Owned v) {
    double const x = e(v) * z[v];
    strength[v] = out_strength(round, exec.worker(), v);
    z[v] = x / e(v);
  });
}

void System::forget(Round& round) {
  b = 1;
  for_each(round, "jacobi::forget", jacobi::Forget{});
}

void System::enter_copy(Round& round) {
  on_copy_.reset();
  b = 1;
  z = {};
  weighed_at_.reset();
  seed(round);
  weigh(round);
  on_copy_ = std::make_unique<OnCopy>(round, *this);
}

void System::leave_copy() {
  on_copy_->z.download();
  on_copy_->degree.download();
  on_copy_.reset();
}

void System::pull(Round& round) {
  rounding = 0;
  weigh(round);
  if (std::exchange(may_coarsen_, false) && !is_general(round)) {
    coarse_.grow(z.cover());
    for_each(round, "jacobi::coarsen", jacobi::Coarsen{});
    round.halo().fill_ghosts(coarse_);
  } else {
    coarse_ = {};
    on_copy_ ? on_copy_->z.fill_ghosts(round.halo()) : round.halo().fill_ghosts(z);
  }
  pulled_ = reduce(round, "jacobi::pull", jacobi::Pull{}, kRowsInChunk);
  if (round.drops_isolated() || round.mode() == Mode::copy) pulled_.reset();
}

void System::certify(Round& round) {
  pulled_.reset();
  rounding = 0;
  weighed_at_.reset();
  round.halo().fill_ghosts(z);
  problem.weighted ? credit_edges<true>(round) : credit_edges<false>(round);
}

template <bool Weighted>
void System::credit_edges(Round& round) {
  using Out = std::conditional_t<Weighted, CompensatedSum, std::uint32_t>;
  struct Credit {
    CompensatedSum sum;
    Out out;
    void operator+=(Credit const& other) { sum += other.sum, out += other.out; }
  };
  Shares<Credit> shares(round);
  bool const directed = round.directed();
  Executor const exec(round.team());
  exec.for_each("jacobi::certify", in_chunks(owned_in(round.cover())), [&](Owned u) {
    WeightedNeighbours const edges = round.readers().decide(exec.worker(), u, Weighted);
    check_weights(round, u, edges, kWeightedKey);
    auto const credits = shares.part(exec.worker());
    double const given = z[u];
    Credit taken{};
    for (std::size_t i = 0; i < edges.vertices.size(); ++i) {
      Vertex const v = edges.vertices[i];
      std::conditional_t<Weighted, double, std::uint32_t> weight = 1;
      if constexpr (Weighted) weight = edges.weight(i);
      credits.add(v, {CompensatedSum{weight * given}, Out{directed ? 0 : weight}});
      taken.out += weight;
      if (!directed) taken.sum += weight * z[v];
    }
    credits.add(u, taken);
  });
  round.close();
  PerVertex<Credit> const credits = std::move(shares).total();
  exec.for_each("jacobi::residual", owned_in(round.cover()), [&](Owned v) {
    if constexpr (Weighted) {
      strength[v] = credits[v].out.value();
    } else {
      degree[v] = credits[v].out;
    }
    r[v] = (is_source(v) ? b : 0) - e(v) * z[v] + alpha * credits[v].sum.value();
  });
}

Totals System::measure(Round& round) {
  double mean = 0;
  double factor = 1;  // a power of two, so it rounds nothing
  double centred = 0;
  if (is_pagerank()) {
    if (!pulled_) pulled_ = reduce(round, "jacobi::sum", jacobi::Sum{}, kLightGrain);
    Totals const raw = round.group().sum(*std::exchange(pulled_, std::nullopt));
    mean = raw.sources > 0 ? raw.r / raw.sources : 0;
    if (std::isnormal(raw.x)) factor = std::ldexp(1, -std::ilogb(raw.x / raw.vertices * 1.5));
    centred = std::abs(raw.r) * factor;
    b = (b - mean) * factor;
  }
  Totals const totals =
      round.group().sum(reduce(round, "jacobi::measure", jacobi::Measure{mean, factor}, kLightGrain));
  has_sources_ = totals.sources > 0;
  rounding = rounding * factor + jacobi::kPassRounding * (totals.x + centred) + kTotalRounding * totals.abs_r;
  may_coarsen_ = is_pagerank() && totals.is_sound() && totals.vertices >= kLeastToCoarsen &&
                 totals.arcs >= kLeastDegreeToCoarsen * totals.vertices &&
                 residual(totals) > std::max(kFinestCoarse / (1 - alpha), problem.tol);
  return totals;
}

// Its rounding is less than a pass's, which the next measure() allows for.
void System::shift(Round& round, Totals const& totals) {
  constexpr double kMostShift = 1e-3;  // of Σx; more could take a dense part's z below 0
  if (totals.arcs == 0 || std::abs(totals.r) > kMostShift * (1 - alpha) * totals.x) return;
  double const share = totals.r / totals.arcs;
  double const amount = share / (1 - alpha);
  pulled_ = reduce(round, "jacobi::shift", jacobi::Shift{amount, share}, kLightGrain);
}

void System::step(Round& round) { for_each(round, "jacobi::step", jacobi::Step{}); }

// λ² is at most the greatest row sum of AᵀA, which is a vertex's in-neighbours' out-degrees added up, by
// weight.
double System::safe_alpha(Round& round) const {
  PerVertex<double> const out(round.cover());
  Greatest const squared = with_graph<Executor>(round, [&](Executor const& exec, auto const& graph) {
    exec.for_each("katz::degrees", owned_in(graph.cover), [&](Owned v) {
      out[v] = problem.weighted ? out_strength(round, exec.worker(), v) : graph.degree(v, Side::out);
    });
    round.halo().fill_ghosts(out);
    return exec.reduce<Greatest>("katz::bound", in_chunks(owned_in(graph.cover)),
                                 [&, values = view_of(out)](Owned v, Greatest& most) {
                                   most = most + Greatest{row_product(graph, problem.weighted, v, values)};
                                 });
  });
  return std::ldexp(1, std::ilogb(0.75 / std::sqrt(round.group().max(squared.value))));
}

// If αAᵀy ≥ y for some y ≥ 0 that is not all zero, then αλ ≥ 1 (Collatz and Wielandt). This starts with z,
// and zeroes the entries that fall short until none does.
bool System::proves_divergence(Round& round, std::int64_t most_passes) const {
  PerVertex<double> y(round.cover());
  PerVertex<double> next(round.cover());
  if (on_copy_) on_copy_->z.download();
  IndexRange<Owned> const owned = owned_in(round.cover());
  Executor(round.team()).for_each("katz::clamp", owned, [&](Owned v) {
    y[v] = std::fmin(z[v], Totals::kMostX);
  });
  for (std::int64_t before = -1; most_passes-- > 0; std::swap(y, next)) {
    round.halo().fill_ghosts(y);
    std::int64_t const left =
        round.group().sum(with_graph<Executor>(round, [&](Executor const& exec, auto const& graph) {
          return exec.reduce<std::int64_t>(
              "katz::certificate", in_chunks(owned), [&, values = view_of(y)](Owned v, std::int64_t& count) {
                next[v] =
                    y[v] > 0 && alpha * row_product(graph, problem.weighted, v, values) >= y[v] ? y[v] : 0;
                count += next[v] > 0 ? 1 : 0;
              });
        }));
    if (left == 0 || left == std::exchange(before, left)) return left > 0;
  }
  return false;
}

Facts System::facts(std::int64_t iterations, Totals const& totals) const {
  double const bound = residual(totals);
  Facts all{{"alpha", alpha},
            {"tol", problem.tol},
            {"iterations", iterations},
            {"residual", bound},
            {"converged", bound <= problem.tol}};
  if (is_personal()) all.emplace_back("from", problem.from);
  return all;
}

Table System::table(Round& round) const {
  if (is_personal() && !has_sources_)
    return {{"vertex", std::vector<VertexId>()}, {"score", std::vector<double>()}};
  auto const add = [&](Owned v, CompensatedSum& part) {
    if (round.includes(v)) part += e(v) * z[v];
  };
  double const sum =
      is_pagerank() ? round.group()
                          .sum(Executor(round.team())
                                   .reduce<CompensatedSum>("jacobi::normalise", owned_in(round.cover()), add))
                          .value()
                    : 1;
  return {round.vertex_column(), round.column("score", [&](Owned v) { return e(v) * z[v] / sum; })};
}

}  // namespace freshet
