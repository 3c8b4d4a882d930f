// The linear system of PageRank and Katz centrality, and Jacobi's steps on it.
//
// Both solve e·z = b + αAᵀz, with the residual r = b − e·z + αAᵀz and the scores x = e·z. For Katz,
// e = 1 and b = 1. For PageRank, e is the out-degree or 1, so that one pass yields both e and the sums.
// Its scores are x / Σx, so b is free: it is kept where r has mean 0, which spreads the scores of
// vertices without out-edges, and converges in far fewer iterations. The scale of x is free too, and is kept
// where the mean score is near 1.
//
// With weights, A holds them and PageRank's e is their sum. Personalised, only the *sources* have b, and r's
// sum is taken from them alone; the others' scores may be 0.
//
// The stored r is not quite the true residual of z. `rounding` bounds the difference, and counts in the
// residual that users see.
#pragma once

#include <limits>

#include <freshet/round.hpp>

#include "kernels/centrality/solvers.hpp"
#include "kernels/graph/named_vertices.hpp"

namespace freshet {

// Over all ranks.
struct Totals {
  double vertices = 0;
  double arcs = 0;
  double x = 0;          // Σx
  double r = 0;          // Σr
  double abs_r = 0;      // Σ|r|
  double squared_r = 0;  // Σr²
  double top_x = 0;      // the greatest
  double least_x = std::numeric_limits<double>::infinity();
  double unsettled = 0;  // the vertices whose r is more than rounding
  double sources = 0;

  // Scores are not negative, and are so far from overflow that sums of them are finite.
  static constexpr double kMostX = 1e290;
  [[nodiscard]] bool is_sound() const {
    return least_x >= 0 && (x > 0 || vertices == 0) && x < kMostX && abs_r < kMostX;
  }

  constexpr Totals operator+(Totals const& other) const {
    return {vertices + other.vertices,
            arcs + other.arcs,
            x + other.x,
            r + other.r,
            abs_r + other.abs_r,
            squared_r + other.squared_r,
            std::max(top_x, other.top_x),
            std::min(least_x, other.least_x),
            unsettled + other.unsettled,
            sources + other.sources};
  }
};

// The equation at one vertex.
struct Coefficients {
  bool is_pagerank;
  double alpha;
  double b;
  bool is_weighted;
  bool is_personal;
  // No source's true score is below it, but a step from a huge one could land there.
  double floor = is_pagerank ? (1 - alpha) / 1024 : 1;

  [[nodiscard]] constexpr double e(std::uint32_t degree) const {
    return static_cast<std::int32_t>(std::max(degree * std::uint32_t{is_pagerank}, std::uint32_t{1}));
  }
  [[nodiscard]] constexpr double e(double strength) const {
    return is_pagerank && strength > 0 ? strength : 1;
  }
  [[nodiscard]] constexpr double stepped(double z, double r, double own_e, bool is_source) const {
    double const share = 1 / own_e;
    double const next = z + r * share;
    double const least = (is_source ? floor : 0) * share;
    return next < least ? least : next;
  }
};

// Methods that take a Round are collective.
class System {
 public:
  explicit System(Problem const& given);
  ~System();

  [[nodiscard]] bool is_pagerank() const { return problem.op == Operator::pagerank; }
  [[nodiscard]] Coefficients coefficients() const {
    return {is_pagerank(), alpha, b, problem.weighted, is_personal()};
  }
  [[nodiscard]] bool is_personal() const { return !problem.from.empty(); }
  [[nodiscard]] double e(Owned v) const {
    return problem.weighted ? coefficients().e(strength[v]) : coefficients().e(degree[v]);
  }
  [[nodiscard]] bool is_source(Owned v) const { return !is_personal() || sources_[v]; }
  [[nodiscard]] bool is_named(Round const& round, Owned v) const { return named_.contains(round, v); }
  // Of a vertex without edges that is not named.
  [[nodiscard]] double first_score() const { return is_personal() ? 0 : b; }
  // What the 1-norm of r is divided by, to give the residual that users see.
  [[nodiscard]] double scale(Totals const& totals) const {
    return is_pagerank() ? totals.x : totals.vertices;
  }
  // A bound on the true residual of the scores, as table() gives them.
  [[nodiscard]] double residual(Totals const& totals) const;
  // The part of it that is only an allowance for rounding.
  [[nodiscard]] double allowance(Totals const& totals) const;
  [[nodiscard]] double stepped(Owned v) const {
    return coefficients().stepped(z[v], r[v], e(v), is_source(v));
  }

  // Extends the vectors to the round's vertices, as if the new ones had no edges. Returns those that are
  // owned.
  OwnedRange grow(Cover cover);
  // The same, and fits the new ones' first guess to their degrees.
  void seed(Round& round);
  // Goes back to the first guess for all vertices.
  void forget(Round& round);
  // Starts anew on the round's copy. Until leave_copy() the vectors are where kernels on a copy run.
  void enter_copy(Round& round);
  void leave_copy();

  // Local. The strengths have been brought to the round's position.
  void note_weighed(Round const& round) { weighed_at_ = round.first(); }
  // Local. They may not be those of its position, if the round before was dropped or was on a copy.
  void forget_strengths() { weighed_at_.reset(); }
  // One pass for r and the degrees, over both halves of each edge. On the live graph the halves may
  // disagree, and then r is only good for a next guess.
  void pull(Round& round);
  // The same by deciding each edge of the live graph once, so that r is true for a valid graph.
  void certify(Round& round);
  // Sums up, after moving PageRank's b to where r has mean 0, and its scale to where it belongs.
  Totals measure(Round& round);
  // Local. Whether e − αA takes a constant vector to a multiple of the degrees, as shift() needs.
  [[nodiscard]] bool can_shift(Round const& round) const {
    return is_pagerank() && !round.directed() && !problem.weighted && !is_personal();
  }
  // Local. Adds one amount to the z of all vertices with an edge, such that Σr becomes 0. That takes (1 −
  // α)·amount·degree from each r, so it needs no pass over the edges.
  void shift(Round& round, Totals const& totals);
  // z ← z + r/e. Until the next pass, r is stale.
  void step(Round& round);

  // An α with αλ ≤ 3/4, from a bound on the spectral radius λ. It is a power of two, so it seldom changes.
  double safe_alpha(Round& round) const;
  // Whether z shows, within this many passes, that αλ ≥ 1. False proves nothing.
  bool proves_divergence(Round& round, std::int64_t most_passes) const;

  [[nodiscard]] Facts facts(std::int64_t iterations, Totals const& totals) const;
  Table table(Round& round) const;

  Problem const problem;
  double alpha;
  double b = 1;
  double rounding = 0;  // at least the 1-norm of the error in r, over all ranks
  PerVertex<double> z;
  PerVertex<double> r;  // at a ghost: what its owner has yet to be sent
  PerVertex<std::uint32_t> degree;
  PerVertex<double> strength;  // with weights: their sum over the edges out

 private:
  struct OnCopy;

  template <class Launch>
  auto with_passes(Round& round, Launch const& launch);
  // These launch one of the passes of jacobi.hpp over the owned vertices.
  template <class Pass>
  void for_each(Round& round, char const* label, Pass pass);
  template <class Pass>
  Totals reduce(Round& round, char const* label, Pass pass, std::int64_t grain);
  [[nodiscard]] bool is_general(Round const& round) const;

  void mark_sources(Round& round);
  void weigh(Round& round);
  template <bool Weighted>
  void credit_edges(Round& round);

  NamedVertices named_;
  PerVertex<bool> sources_;
  std::vector<Owned> marked_;  // there
  bool has_sources_ = true;    // by the last measure()
  bool may_coarsen_ = false;   // by the same: the next pass may have z rounded to floats
  PerVertex<float> coarse_;    // that z, during the pass
  std::optional<Position> weighed_at_;
  std::optional<Totals> pulled_;  // this rank's, from pull() or shift() until measure()
  std::unique_ptr<OnCopy> on_copy_;
};

}  // namespace freshet
