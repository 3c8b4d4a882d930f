// PageRank and Katz centrality, tracked by iterative refinement (Yin and Riedy, 2019).
//
// The saved residual takes in the changes, r ← r + αΔᵀz − (e_new − e_old)·z. Where it stands out, it is
// pushed to the neighbours. When what is left, thinly spread, adds up to more than the tolerance, whole
// sweeps clear it. Exact because every row is read as it was at the round's position. Nothing drifts,
// because each sweep computes r afresh from z, and rounding is given no time to pile up between sweeps.
#include <cmath>

#include "kernels/solver/convergence.hpp"

namespace freshet {
namespace {

// A push must move this many times the residual for each edge that a sweep would.
constexpr double kPushAdvantage = 16;
// Pushing gives way to sweeps past this share of a sweep's work, or at once past this share of changes.
constexpr double kMostPushed = 0.25;
constexpr double kMostChanged = 1.0 / 64;
// Sweep at the latest after this many sweeps' worth of additions to r.
constexpr double kMostUnswept = 64;
// Katz's α is looked at again when this share of the arcs has changed, or the top score has doubled.
constexpr double kRetuneShare = 1.0 / 16;

class Refinement final : public Analysis {
 public:
  explicit Refinement(Problem const& problem) : system_(problem) {}

  Facts compute(Round& round) override {
    system_.seed(round);
    std::ranges::fill(system_.r.all(), 0);  // a dropped round may have left shares at the ghosts
    listed_.reset(round.cover());
    active_.clear();
    owed_.clear();
    step_ = {};
    iterations_ = 0;
    tune(round);
    return resweep(round);
  }

  Facts update(Round& round) override {
    iterations_ = 0;
    listed_.grow(round.cover());
    double const changed = round.group().sum(static_cast<double>(round.changes().size()));
    changed_ += changed;
    unswept_ += changed;
    if (changed > kMostChanged * size() || unswept_ > kMostUnswept * size() || needs_tuning(totals_)) {
      system_.seed(round);
      return resweep(round);
    }
    take_in_changes(round);
    push_locally(round);
    if (needs_tuning(totals_)) return resweep(round);
    // ‖r − mean(r)‖₁ is at most Σ|r| + |Σr|, and these running totals cost nothing per vertex.
    double const bound = std::abs(totals_.abs_r) + (system_.is_pagerank() ? std::abs(totals_.r) : 0);
    if (bound <= budget() && totals_.vertices > 0)
      return system_.facts(iterations_, bound / system_.scale(totals_));
    return sweep(round);
  }

  Table table(Round& round) override { return system_.table(round); }

 private:
  struct Share {
    Owned vertex;
    double amount;
  };
  struct Step {
    Totals change;
    double work = 0;
    double pending = 0;
    Step operator+(Step const& other) const {
      return {change + other.change, work + other.work, pending + other.pending};
    }
  };

  [[nodiscard]] double size() const { return totals_.vertices + totals_.arcs; }
  [[nodiscard]] double budget() const { return system_.problem.tol * system_.scale(totals_); }

  // ---- Around the changes.

  void take_in_changes(Round& round) {
    threshold_ = kPushAdvantage * budget() / std::max(size(), 1.0);
    OwnedRange const fresh = system_.grow(round.cover());
    step_.change.vertices += fresh.to - fresh.from;
    step_.change.x += system_.b * (fresh.to - fresh.from);
    for (LoggedHalf const& half : round.changes()) {
      if (half.side != Side::out) continue;
      Owned const u = half.row;
      int const sign = half.inserted ? 1 : -1;
      double const before = system_.e(u);
      system_.degree[u] += sign;
      double const growth = (system_.e(u) - before) * system_.z[u];
      step_.change.arcs += sign;
      step_.change.x += growth;
      add(u, -growth);
      add(half.neighbour, sign * system_.alpha * system_.z[u]);
    }
  }

  void add(Vertex v, double amount) {
    double const before = system_.r[v];
    double const after = system_.r[v] = before + amount;
    if (v.is_ghost()) {
      if (!std::exchange(listed_[v], true)) owed_.push_back(v);
      return;
    }
    step_.change.r += amount;
    step_.change.abs_r += std::abs(after) - std::abs(before);
    if (std::abs(after) > threshold_ && stands_out(v.owned()) && !std::exchange(listed_[v], true)) {
      active_.push_back(v.owned());
    }
  }

  [[nodiscard]] bool stands_out(Owned v) const {
    return std::abs(system_.r[v]) > threshold_ * (system_.degree[v] + 4);
  }

  void push(Rows& rows, Owned u) {
    double const residual = system_.r[u];
    double const correction = residual / system_.e(u);
    system_.z[u] += correction;
    step_.change.x += residual;
    step_.change.top_x = std::max(step_.change.top_x, system_.e(u) * system_.z[u]);
    add(u, -residual);
    Neighbours const targets = rows.row(u, Side::out);
    for (Vertex const v : targets) add(v, system_.alpha * correction);
    step_.work += static_cast<double>(targets.size() + 1);
  }

  // Ends with the ghosts' shares delivered and the totals up to date.
  void push_locally(Round& round) {
    Mail<Share> mail(round.group().size());
    std::vector<Owned> pushing;
    for (double work = 0;; ++iterations_) {
      for (Vertex const v : owed_) {
        listed_[v] = false;
        mail.post(round.id(v).owner, {round.id(v).index, std::exchange(system_.r[v], 0)});
      }
      owed_.clear();
      round.group().exchange(mail);
      mail.read([&](Share const& share) { add(share.vertex, share.amount); });

      pushing.clear();
      pushing.swap(active_);
      for (Owned const u : pushing) step_.pending += system_.degree[u] + 1;
      Step const all = round.group().sum(std::exchange(step_, {}));
      totals_ = totals_ + all.change;
      work += all.work;
      unswept_ += all.work;
      bool const stop =
          all.pending == 0 || work + all.pending > kMostPushed * size() || needs_tuning(totals_);
      for (Owned const u : pushing) {
        listed_[u] = false;
        if (!stop && stands_out(u)) push(round.rows(), u);
      }
      if (stop) return;
    }
  }

  // ---- Over the whole graph.

  Facts resweep(Round& round) {
    if (needs_tuning(totals_)) tune(round);
    system_.pull(round);
    ++iterations_;
    unswept_ = 0;
    return sweep(round);
  }

  // From a true r.
  Facts sweep(Round& round) {
    for (Convergence progress(system_);; ++iterations_) {
      totals_ = system_.measure(round);
      if (needs_tuning(totals_)) {
        tune(round);
        progress.restart();
      } else if (progress.settled(round, totals_, true)) {
        break;
      } else {
        system_.step(round);
      }
      system_.pull(round);
      unswept_ = 0;
    }
    if (changed_ == 0) top_when_tuned_ = totals_.top_x;
    return system_.facts(iterations_, system_.residual(totals_));
  }

  // As αλ nears 1 some score grows without bound, so a doubled top score gives warning in time.
  [[nodiscard]] bool needs_tuning(Totals const& totals) const {
    return !system_.problem.alpha && changed_ > 0 &&
           (changed_ > kRetuneShare * totals.arcs || totals.top_x > 2 * top_when_tuned_);
  }

  void tune(Round& round) {
    if (!system_.problem.alpha) system_.alpha = System::safe_alpha(round);
    changed_ = 0;
  }

  System system_;
  Totals totals_;
  Step step_;               // this rank's part of what totals_ lacks
  PerVertex<bool> listed_;  // in active_ or owed_
  std::vector<Owned> active_;
  std::vector<Vertex> owed_;  // ghosts with a share for their owner
  double threshold_ = 0;
  double changed_ = 0;  // halves, since α was picked
  double top_when_tuned_ = 0;
  double unswept_ = 0;
  std::int64_t iterations_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> make_refinement(Problem const& problem) {
  return std::make_unique<Refinement>(problem);
}

}  // namespace freshet
