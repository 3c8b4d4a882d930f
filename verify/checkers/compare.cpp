#include <algorithm>
#include <cmath>

#include "verify/checkers/checkers.hpp"

namespace freshet::verify {
namespace {

bool close(double stated, double truth, double tolerance) {
  return std::abs(stated - truth) <= tolerance * std::max(1.0, std::abs(truth));
}

}  // namespace

Objection compare_column(Answer const& answer, int column, std::string_view what,
                         std::vector<double> const& truth, double tolerance) {
  for (Vertex v = 0; v < answer.rows(); ++v) {
    if (close(answer.number(v, column), truth[v], tolerance)) continue;
    return fmt::format("{} of {} should be {}, not {}", what, answer.name(v), truth[v],
                       answer.text(v, column));
  }
  return {};
}

Objection compare_left_out(Answer const& answer, std::vector<double> const& truth, double margin) {
  auto const cut = truth.begin() + answer.rows();
  if (cut == truth.begin() || cut == truth.end()) return {};
  auto const lowest = static_cast<Vertex>(std::min_element(truth.begin(), cut) - truth.begin());
  auto const highest = static_cast<Vertex>(std::max_element(cut, truth.end()) - truth.begin());
  if (truth[highest] <= truth[lowest] + std::abs(truth[lowest]) * 1e-9 + margin) return {};
  return fmt::format("{} is left out of the top rows, but ranks above {}", answer.name(highest),
                     answer.name(lowest));
}

Objection compare_fact(Answer const& answer, std::string const& key, std::string_view what, double truth,
                       double tolerance) {
  double const stated = number_fact(answer.claim(), key);
  if (close(stated, truth, tolerance)) return {};
  return fmt::format("{} should be {}, not {}", what, truth, stated);
}

}  // namespace freshet::verify
