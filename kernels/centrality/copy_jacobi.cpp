// PageRank and Katz centrality by Jacobi iteration on a copy, from the first guess in every round.
//
// Valid because the copy does not change, so every pass sees the same graph.
#include "kernels/centrality/convergence.hpp"

namespace freshet {
namespace {

class CopyJacobi final : public Analysis {
 public:
  explicit CopyJacobi(Problem const& problem) : system_(problem) {}

  Facts compute(Round& round) override {
    using enum Convergence::Next;
    convergence_.begin();
    if (!system_.problem.alpha) system_.alpha = system_.safe_alpha(round);
    system_.enter_copy(round);
    for (std::int64_t iterations = 1;; ++iterations) {
      system_.pull(round);
      Totals const totals = system_.measure(round);
      Convergence::Next const next = convergence_.judge(round, totals, true);
      if (next == stop) {
        system_.leave_copy();
        return convergence_.facts(iterations, totals);
      }
      next == step ? system_.step(round) : system_.forget(round);
    }
  }

  Table table(Round& round) override { return system_.table(round); }

 private:
  System system_;
  Convergence convergence_{system_};
};

}  // namespace

std::unique_ptr<Analysis> make_copy_jacobi(Problem const& problem) {
  return std::make_unique<CopyJacobi>(problem);
}

}  // namespace freshet
