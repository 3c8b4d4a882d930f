// PageRank and Katz centrality, tracked by iterative refinement (Yin and Riedy, 2019).
//
// The saved residual takes in the changes, r ← r + αΔᵀz − (e_new − e_old)·z. Where it stands out, it is
// pushed to the neighbours. When what is left, thinly spread, adds up to more than the tolerance, whole
// sweeps clear it. In an undirected graph pushes leave PageRank's roughly in proportion to the degrees, and a
// shift of z clears that part first. Exact because every row is read as it was at the round's position.
//
// The saved r is a running sum, and carries the rounding of all that has passed through it. A bound on that
// counts in the residual, and before it matters a sweep computes r afresh from z.
#include <cmath>

#include "base/compensated_sum.hpp"
#include "base/runs.hpp"
#include "kernels/centrality/convergence.hpp"
#include "kernels/graph/readers.hpp"
#include "kernels/graph/weights.hpp"

namespace freshet {
namespace {

// A push must move this many times the residual for each edge that a sweep would.
constexpr double kPushAdvantage = 16;
constexpr double kPushAdvantageWithShifts = 5;  // which clear more, the further it has been spread
constexpr std::uint32_t kRowCost = 4;           // in edges
// Pushing gives way to sweeps past this share of a sweep's work, or at once past this share of changes.
constexpr double kMostPushed = 0.25;
constexpr double kMostChanged = 1.0 / 64;
// The share of the tolerance that rounding may take up before r is computed afresh.
constexpr double kMostRounding = 0.25;
// Katz's α is looked at again when this share of the arcs has changed, or the top score has doubled.
constexpr double kRetuneShare = 1.0 / 16;

class Refinement final : public Analysis {
 public:
  explicit Refinement(Problem const& problem) : system_(problem) {}

  Facts compute(Round& round) override {
    system_.seed(round);
    system_.forget_strengths();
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
    if (system_.is_personal() && round.group().any(has_other_sources(round))) return compute(round);
    listed_.grow(round.cover());
    if (system_.is_personal() && totals_.sources == 0) return system_.facts(iterations_, totals_);
    double const changed = round.group().sum(static_cast<double>(
        system_.problem.weighted ? round.readers().revisions().size() : round.changes().size()));
    changed_ += changed;
    if (changed > kMostChanged * size() || needs_sweep()) {
      system_.seed(round);
      return resweep(round);
    }
    take_in_changes(round);
    push_locally(round);
    if (needs_sweep()) return resweep(round);
    // The running totals cost nothing per vertex.
    if (system_.residual(totals_) <= system_.problem.tol) return system_.facts(iterations_, totals_);
    if (system_.can_shift(round)) system_.shift(round, totals_);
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
    double additions = 0;  // to r
    double moved = 0;      // by those, whatever their signs
    Step operator+(Step const& other) const {
      return {change + other.change, work + other.work, pending + other.pending, additions + other.additions,
              moved + other.moved};
    }
  };

  [[nodiscard]] double size() const { return totals_.vertices + totals_.arcs; }
  [[nodiscard]] double budget() const { return system_.problem.tol * system_.scale(totals_); }

  [[nodiscard]] bool needs_sweep() const {
    return totals_.vertices == 0 || !totals_.is_sound() || needs_tuning(totals_) ||
           !(system_.allowance(totals_) <= kMostRounding * system_.problem.tol);
  }

  [[nodiscard]] bool has_other_sources(Round& round) const {
    auto const is_named = [&](Owned v) { return system_.is_named(round, v); };
    if (Presence const* const presence = round.readers().presence())
      return std::ranges::any_of(presence->came(), is_named) ||
             std::ranges::any_of(presence->went(), is_named);
    bool found = false;
    for (Owned const v : OwnedRange{listed_.cover().owned, round.cover().owned}) found = found || is_named(v);
    return found;
  }

  // ---- Around the changes.

  void take_in_changes(Round& round) {
    double const advantage = system_.can_shift(round) ? kPushAdvantageWithShifts : kPushAdvantage;
    threshold_ = advantage * budget() / std::max(size(), 1.0);
    OwnedRange const fresh = system_.grow(round.cover());
    auto admitted = static_cast<double>(fresh.to - fresh.from);
    if (Presence const* const presence = round.readers().presence()) {
      admitted = static_cast<double>(presence->came().size());
      for (Owned const v : presence->came()) system_.z[v] = system_.first_score(), system_.r[v] = 0;
    }
    step_.change.vertices += admitted;
    if (!system_.is_personal()) step_.change.sources += admitted;
    step_.change.x += system_.first_score() * admitted;
    step_.change.least_x = system_.first_score();
    if (system_.problem.weighted) return take_in_weights(round);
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

  // A strength is added up afresh, since a running one would not come back to 0.
  void take_in_weights(Round& round) {
    check_revised_weights(round, kWeightedKey);
    std::vector<Owned> rows;
    for (Revision const& revision : round.readers().revisions()) {
      LoggedHalf const& half = revision.half;
      if (half.side != Side::out || revision.is_birth()) continue;
      int const sign = int{revision.is_present()} - int{revision.was_present()};
      system_.degree[half.row] += sign;
      step_.change.arcs += sign;
      add(half.neighbour, system_.alpha * revision.gained_weight() * system_.z[half.row]);
      rows.push_back(half.row);
    }
    sort_unique(rows);
    if (!system_.is_pagerank()) rows.clear();
    for (Owned const u : rows) {
      double const before = system_.e(u);
      system_.strength[u] = out_strength(round, kLead, u);
      double const growth = (system_.e(u) - before) * system_.z[u];
      step_.change.x += growth;
      add(u, -growth);
    }
    system_.note_weighed(round);
  }

  // A vertex without edges has no part in the equations of others, so it only leaves the totals. Call this
  // once the changes' shares are delivered.
  void retire_isolated(Round& round) {
    if (!round.drops_isolated()) return;
    for (Owned const v : round.readers().presence()->went()) {
      add(v, -system_.r[v]);
      step_.change.vertices -= 1;
      if (!system_.is_personal()) step_.change.sources -= 1;
      step_.change.x -= system_.z[v];
      step_.moved += system_.z[v];
    }
  }

  void add(Vertex v, double amount) {
    double const before = system_.r[v];
    double const after = system_.r[v] = before + amount;
    ++step_.additions;
    step_.moved += std::abs(amount);
    if (v.is_ghost()) return list(v);
    step_.change.r += amount;
    step_.change.abs_r += std::abs(after) - std::abs(before);
    if (stands_out(v.owned())) list(v);
  }

  // add() for each of them, without a branch, so that their cache misses overlap.
  void add_to_all(Neighbours vertices, double amount) {
    VertexSpan<double> const r = system_.r;
    VertexSpan<std::uint32_t> const degree = system_.degree;
    double const threshold = threshold_;
    unlisted_.resize(std::max(unlisted_.size(), vertices.size()));
    Vertex* found = unlisted_.data();
    double gain = 0;
    std::size_t owned = 0;
    for (Vertex const v : vertices) {
      double const before = r[v];
      double const size = std::abs(r[v] = before + amount);
      int const is_owned = v.is_ghost() ? 0 : 1;
      gain += is_owned * (size - std::abs(before));
      owned += is_owned;
      *found = v;
      found += (1 - is_owned) | int{size > threshold * (degree[{v.index * is_owned}] + kRowCost)};
    }
    step_.additions += static_cast<double>(vertices.size());
    step_.moved += std::abs(amount) * static_cast<double>(vertices.size());
    step_.change.r += amount * static_cast<double>(owned);
    step_.change.abs_r += gain;
    std::for_each(unlisted_.data(), found, [&](Vertex v) { list(v); });
  }

  void list(Vertex v) {
    if (std::exchange(listed_[v], true)) return;
    v.is_ghost() ? owed_.push_back(v) : active_.push_back(v.owned());
  }

  [[nodiscard]] bool stands_out(Owned v) const {
    return std::abs(system_.r[v]) > threshold_ * (system_.degree[v] + kRowCost);
  }

  void push(ExactRows& rows, Owned u) {
    // What z really moves by, so that its own rounding is no error in r.
    double const before = std::exchange(system_.z[u], system_.stepped(u));
    double const correction = system_.z[u] - before;
    step_.change.x += system_.e(u) * correction;
    step_.change.top_x = std::max(step_.change.top_x, system_.e(u) * system_.z[u]);
    add(u, -system_.e(u) * correction);
    step_.work += system_.degree[u] + 1;
    if (system_.problem.weighted) {
      for (auto const& [v, values] : rows.valued(u, Side::out))
        add(v, system_.alpha * values.weight * correction);
    } else {
      add_to_all(rows.row(u, Side::out), system_.alpha * correction);
    }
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
      if (iterations_ == 0) retire_isolated(round);

      pushing.clear();
      pushing.swap(active_);
      for (Owned const u : pushing) step_.pending += system_.degree[u] + 1;
      Step const all = round.group().sum(std::exchange(step_, {}));
      count_rounding(all, round.group().size());
      totals_ = totals_ + all.change;
      work += all.work;
      bool const stop = all.pending == 0 || work + all.pending > kMostPushed * size() || needs_sweep();
      ExactRows& rows = round.readers().exact(kLead);
      for (std::size_t at = 0; Owned const u : pushing) {
        constexpr std::size_t kAhead = 4;
        if (++at + 2 * kAhead < pushing.size()) {
          rows.prefetch_header(pushing[at + 2 * kAhead], Side::out);
          rows.prefetch(pushing[at + kAhead], Side::out);
        }
        listed_[u] = false;
        if (!stop && stands_out(u)) push(rows, u);
      }
      if (stop) return;
    }
  }

  // An addition rounds its amount, an entry of r and the totals, eight times in all, and none of those
  // numbers is above Σ|r| + moved. Σx is rounded once more.
  void count_rounding(Step const& step, int ranks) {
    double const largest = std::abs(totals_.abs_r) + step.moved;
    system_.rounding += kRoundoff * (8 * (step.additions + ranks) * largest + totals_.x);
  }

  // ---- Over the whole graph.

  Facts resweep(Round& round) {
    if (needs_tuning(totals_)) tune(round);
    system_.pull(round);
    ++iterations_;
    return sweep(round);
  }

  // From an r that is up to date.
  Facts sweep(Round& round) {
    using enum Convergence::Next;
    for (convergence_.begin();; ++iterations_) {
      totals_ = system_.measure(round);
      if (needs_tuning(totals_)) {
        tune(round);
        convergence_.restart();
      } else if (auto const next = convergence_.judge(round, totals_, true); next == step) {
        system_.step(round);
      } else if (next == start_afresh) {
        tune(round);
        system_.forget(round);
      } else {
        break;
      }
      system_.pull(round);
    }
    if (changed_ == 0) top_when_tuned_ = totals_.top_x;
    return convergence_.facts(iterations_, totals_);
  }

  // As αλ nears 1 some score grows without bound, so a doubled top score gives warning in time.
  [[nodiscard]] bool needs_tuning(Totals const& totals) const {
    return !system_.problem.alpha && changed_ > 0 &&
           (changed_ > kRetuneShare * totals.arcs || totals.top_x > 2 * top_when_tuned_);
  }

  void tune(Round& round) {
    if (!system_.problem.alpha) system_.alpha = system_.safe_alpha(round);
    changed_ = 0;
  }

  System system_;
  Convergence convergence_{system_};
  Totals totals_;
  Step step_;               // this rank's part of what totals_ lacks
  PerVertex<bool> listed_;  // in active_ or owed_
  std::vector<Owned> active_;
  std::vector<Vertex> owed_;      // ghosts with a share for their owner
  std::vector<Vertex> unlisted_;  // room for add_to_all()
  double threshold_ = 0;
  double changed_ = 0;  // halves, since α was picked
  double top_when_tuned_ = 0;
  std::int64_t iterations_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> make_refinement(Problem const& problem) {
  return std::make_unique<Refinement>(problem);
}

}  // namespace freshet
