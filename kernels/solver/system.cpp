#include "kernels/solver/system.hpp"

#include <cmath>

#include "kernels/primitives/shares.hpp"

namespace freshet {
namespace {

constexpr std::int32_t kRowsAhead = 4;

// Sums `term(v, totals)` over all owned vertices of all ranks.
template <class Term>
Totals total(Round& round, char const* label, Term const& term) {
  PerWorker<Totals> parts(round.team().size());
  round.team().for_chunks(label, round.cover().owned, 1 << 13, [&](Worker worker, auto from, auto to) {
    Totals part;
    for (Owned const v : OwnedRange{static_cast<std::int32_t>(from), static_cast<std::int32_t>(to)})
      term(v, part);
    parts[worker] = parts[worker] + part;
  });
  Totals sum;
  parts.for_each([&](Totals const& part) { sum = sum + part; });
  return round.group().sum(sum);
}

}  // namespace

OwnedRange System::grow(Cover cover) {
  r.grow(cover);
  degree.grow(cover);
  return z.grow(cover, b);
}

void System::seed(Round& round) {
  for (Owned const v : grow(round.cover())) {
    degree[v] = round.rows().degree(v, Side::out);
    z[v] = b / e(v);
  }
}

void System::pull(Round& round) {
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
    double sum;
    double degree;
    void operator+=(Credit const& other) { sum += other.sum, degree += other.degree; }
  };
  round.halo().fill_ghosts(z);
  Shares<Credit> shares(round);
  bool const directed = round.directed();
  round.for_each_edge("jacobi::certify", [&](Worker worker, Owned u, Neighbours targets) {
    PerVertex<Credit> const& credits = shares.of(worker);
    Credit const given{z[u], directed ? 0.0 : 1.0};
    Credit taken{0, static_cast<double>(targets.size())};
    for (Vertex const v : targets) {
      credits[v] += given;
      if (!directed) taken.sum += z[v];
    }
    credits[u] += taken;
  });
  round.close();
  PerVertex<Credit> const credits = std::move(shares).total();
  for (Owned const v : round.owned()) {
    degree[v] = static_cast<std::uint32_t>(credits[v].degree);
    r[v] = b - e(v) * z[v] + alpha * credits[v].sum;
  }
}

Totals System::measure(Round& round) {
  double mean = 0;
  if (is_pagerank()) {
    Totals const raw =
        total(round, "jacobi::mean", [&](Owned v, Totals& sum) { sum.vertices += 1, sum.r += r[v]; });
    mean = raw.r / std::max(raw.vertices, 1.0);
    b -= mean;
  }
  return total(round, "jacobi::measure", [&](Owned v, Totals& sum) {
    double const rv = r[v] -= mean;
    double const x = e(v) * z[v];
    sum = sum + Totals{1, static_cast<double>(degree[v]), x, rv, std::abs(rv), rv * rv, x};
  });
}

void System::step(Round& round) {
  round.team().for_chunks("jacobi::step", round.cover().owned, 1 << 13, [&](Worker, auto from, auto to) {
    for (Owned const v : OwnedRange{static_cast<std::int32_t>(from), static_cast<std::int32_t>(to)}) {
      z[v] += r[v] / e(v);
    }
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

Facts System::facts(std::int64_t iterations, double residual) const {
  return {{"alpha", alpha},
          {"tol", problem.tol},
          {"iterations", iterations},
          {"residual", residual},
          {"converged", residual <= problem.tol}};
}

Table System::table(Round& round) const {
  double const sum =
      is_pagerank() ? total(round, "jacobi::sum", [&](Owned v, Totals& part) { part.x += e(v) * z[v]; }).x
                    : 1;
  return {round.vertex_column(), round.column("score", [&](Owned v) { return e(v) * z[v] / sum; })};
}

}  // namespace freshet
