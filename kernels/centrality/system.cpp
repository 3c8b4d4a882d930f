#include "kernels/centrality/system.hpp"

#include <cmath>

#include <freshet/analysis.hpp>

#include "base/compensated_sum.hpp"

namespace freshet {
namespace {

constexpr std::int32_t kRowsAhead = 4;

// What a pass may lose of b − x + α·in, as a share of x + |r|, which is at least α·in.
constexpr double kPassRounding = (RowSum::kRoundings + 5) * kRoundoff;
// What a total of numbers that are not negative may lose, as a share of itself.
constexpr double kTotalRounding = 1e-9;

// Sums `term(v, part)` over all owned vertices of all ranks.
template <class Sum, class Term>
Sum total(Round& round, char const* label, Term const& term) {
  PerWorker<Sum> parts(round.team().size());
  round.team().for_chunks(label, round.cover().owned, 1 << 13, [&](Worker worker, auto from, auto to) {
    Sum part{};
    for (Owned const v : OwnedRange{static_cast<std::int32_t>(from), static_cast<std::int32_t>(to)})
      term(v, part);
    parts[worker] = parts[worker] + part;
  });
  Sum sum{};
  parts.for_each([&](Sum const& part) { sum = sum + part; });
  return round.group().sum(sum);
}

}  // namespace

// PageRank's residual is ‖r − mean(r)‖₁ ≤ Σ|r| + |Σr|.
double System::residual(Totals const& totals) const {
  if (totals.vertices == 0) return 0;
  return (std::abs(totals.abs_r) + (is_pagerank() ? std::abs(totals.r) : 0)) / scale(totals) +
         allowance(totals);
}

// For PageRank an error counts in both of those terms, and table() rounds each score three times.
double System::allowance(Totals const& totals) const {
  return is_pagerank() ? 2 * rounding / totals.x + 6 * kRoundoff : rounding / totals.vertices;
}

OwnedRange System::grow(Cover cover) {
  r.grow(cover);
  degree.grow(cover);
  return z.grow(cover, b);
}

void System::seed(Round& round) {
  for (Owned const v : grow(round.cover())) {
    degree[v] = round.rows().degree(v, Side::out);
    z[v] = std::max(b, floor()) / e(v);
  }
}

void System::forget(Round& round) {
  b = 1;
  for (Owned const v : round.owned()) z[v] = b / e(v);
}

void System::pull(Round& round) {
  rounding = 0;
  round.halo().fill_ghosts(z);
  std::int32_t const owned = round.cover().owned;
  bool const directed = round.directed();
  round.for_rows("jacobi::pull", [&](Worker /*worker*/, Rows& rows, Owned v) {
    if (v.index + kRowsAhead < owned) rows.prefetch({v.index + kRowsAhead}, Side::in);
    RowSum const in = rows.sum(v, Side::in, z);
    degree[v] = directed ? rows.degree(v, Side::out) : in.terms;
    r[v] = b - e(v) * z[v] + alpha * in.total;
  });
}

void System::certify(Round& round) {
  struct Credit {
    CompensatedSum sum;
    std::uint32_t degree;
    void operator+=(Credit const& other) { sum += other.sum, degree += other.degree; }
  };
  rounding = 0;
  round.halo().fill_ghosts(z);
  Shares<Credit> shares(round);
  bool const directed = round.directed();
  round.for_each_edge("jacobi::certify", [&](Worker worker, Owned u, Neighbours targets) {
    PerVertex<Credit> const& credits = shares.of(worker);
    double const given = z[u];
    Credit taken{{}, static_cast<std::uint32_t>(targets.size())};
    for (Vertex const v : targets) {
      credits[v].sum += given;
      if (directed) continue;
      ++credits[v].degree;
      taken.sum += z[v];
    }
    credits[u] += taken;
  });
  round.close();
  PerVertex<Credit> const credits = std::move(shares).total();
  for (Owned const v : round.owned()) {
    degree[v] = credits[v].degree;
    r[v] = b - e(v) * z[v] + alpha * credits[v].sum.value();
  }
}

Totals System::measure(Round& round) {
  double mean = 0;
  double factor = 1;  // a power of two, so it rounds nothing
  double centred = 0;
  if (is_pagerank()) {
    auto const raw = total<Totals>(round, "jacobi::mean", [&](Owned v, Totals& sum) {
      sum.vertices += 1, sum.r += r[v], sum.x += e(v) * z[v];
    });
    mean = raw.r / std::max(raw.vertices, 1.0);
    if (std::isnormal(raw.x)) factor = std::ldexp(1, -std::ilogb(raw.x / raw.vertices * 1.5));
    centred = std::abs(raw.r) * factor;
    b = (b - mean) * factor;
  }
  auto const totals = total<Totals>(round, "jacobi::measure", [&](Owned v, Totals& sum) {
    double const rv = r[v] = (r[v] - mean) * factor;
    double const x = e(v) * (z[v] *= factor);
    double const unsettled = std::abs(rv) > 2 * kPassRounding * x ? 1 : 0;
    sum = sum + Totals{1, static_cast<double>(degree[v]), x, rv, std::abs(rv), rv * rv, x, x, unsettled};
  });
  rounding = rounding * factor + kPassRounding * (totals.x + centred) + kTotalRounding * totals.abs_r;
  return totals;
}

void System::step(Round& round) {
  round.team().for_chunks("jacobi::step", round.cover().owned, 1 << 13, [&](Worker, auto from, auto to) {
    for (Owned const v : OwnedRange{static_cast<std::int32_t>(from), static_cast<std::int32_t>(to)})
      z[v] = stepped(v);
  });
}

// λ² is at most the greatest row sum of AᵀA, which is a vertex's in-neighbours' out-degrees added up.
double System::safe_alpha(Round& round) {
  PerVertex<double> degrees(round.cover());
  round.for_rows("katz::degrees",
                 [&](Worker, Rows& rows, Owned v) { degrees[v] = rows.degree(v, Side::out); });
  round.halo().fill_ghosts(degrees);
  PerWorker<double> most(round.team().size());
  round.for_rows("katz::bound", [&](Worker worker, Rows& rows, Owned v) {
    most[worker] = std::max(most[worker], rows.sum(v, Side::in, degrees).total);
  });
  double squared = 1;
  most.for_each([&](double part) { squared = std::max(squared, part); });
  return std::ldexp(1, std::ilogb(0.75 / std::sqrt(round.group().max(squared))));
}

// If αAᵀy ≥ y for some y ≥ 0 that is not all zero, then αλ ≥ 1 (Collatz and Wielandt). This starts with z,
// and zeroes the entries that fall short until none does.
bool System::proves_divergence(Round& round, std::int64_t most_passes) const {
  PerVertex<double> y(round.cover());
  PerVertex<double> next(round.cover());
  for (Owned const v : round.owned()) y[v] = std::fmin(z[v], Totals::kMostX);
  for (std::int64_t before = -1; most_passes-- > 0; std::swap(y, next)) {
    round.halo().fill_ghosts(y);
    round.for_rows("katz::certificate", [&](Worker, Rows& rows, Owned v) {
      next[v] = y[v] > 0 && alpha * rows.sum(v, Side::in, y).total >= y[v] ? y[v] : 0;
    });
    auto const left = total<std::int64_t>(
        round, "katz::support", [&](Owned v, std::int64_t& count) { count += next[v] > 0 ? 1 : 0; });
    if (left == 0 || left == std::exchange(before, left)) return left > 0;
  }
  return false;
}

Facts System::facts(std::int64_t iterations, Totals const& totals) const {
  double const bound = residual(totals);
  return {{"alpha", alpha},
          {"tol", problem.tol},
          {"iterations", iterations},
          {"residual", bound},
          {"converged", bound <= problem.tol}};
}

Table System::table(Round& round) const {
  auto const add = [&](Owned v, CompensatedSum& part) { part += e(v) * z[v]; };
  double const sum = is_pagerank() ? total<CompensatedSum>(round, "jacobi::sum", add).value() : 1;
  return {round.vertex_column(), round.column("score", [&](Owned v) { return e(v) * z[v] / sum; })};
}

}  // namespace freshet
