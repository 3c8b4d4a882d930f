// PageRank and Katz centrality by Jacobi iteration on the changing graph.
//
// Valid because the published vector and its residual come from one pass that decides each edge once
// (Yin and Riedy, 2019). The passes before it only improve a guess. They may pull over both halves,
// which is faster, and each starts from the latest position. If nothing changed during the last of them,
// the halves agreed, and it is itself that one pass.
#include "kernels/centrality/convergence.hpp"

namespace freshet {
namespace {

class LiveJacobi final : public Analysis {
 public:
  explicit LiveJacobi(Problem const& problem) : system_(problem) {}

  Facts compute(Round& round) override {
    using enum Convergence::Next;
    convergence_.begin();
    tune(round);
    for (std::int64_t iterations = 1;; ++iterations) {
      system_.seed(round);
      system_.pull(round);
      bool const steady = round.close();
      Totals totals = system_.measure(round);
      if (steady && tune(round)) {
        convergence_.restart();
      } else if (auto const next = convergence_.judge(round, totals, steady); next == step) {
        system_.step(round);
      } else if (next == start_afresh) {
        system_.forget(round);
      } else {
        if (round.first() != round.last() || round.wants_witness()) totals = certify(round);
        return convergence_.facts(iterations, totals);
      }
      round.advance();
    }
  }

  Table table(Round& round) override { return system_.table(round); }

 private:
  Totals certify(Round& round) {
    system_.certify(round);
    return system_.measure(round);
  }

  // Picks Katz's α, unless that was done for exactly this graph. Returns whether it changed.
  bool tune(Round& round) {
    if (system_.problem.alpha || tuned_at_ == round.first()) return false;
    double const before = std::exchange(system_.alpha, system_.safe_alpha(round));
    if (round.close()) tuned_at_ = round.first();
    return system_.alpha != before;
  }

  System system_;  // a round starts from the last one's vector
  Convergence convergence_{system_};
  std::optional<Position> tuned_at_;
};

}  // namespace

std::unique_ptr<Analysis> make_live_jacobi(Problem const& problem) {
  return std::make_unique<LiveJacobi>(problem);
}

}  // namespace freshet
