// A sum of doubles that rounds nothing away, so a term that is taken out again leaves no trace.
#pragma once

#include <cmath>
#include <utility>

#include <boost/container/small_vector.hpp>

namespace freshet {

// Held as a few doubles whose bits do not overlap, the least first (Shewchuk, 1997).
// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector of doubles allocates nothing
class ExactSum {
 public:
  void add(double term) {
    std::size_t kept = 0;
    for (double const part : parts_) {
      auto const [sum, lost] = two_sum(term, part);
      if (lost != 0) parts_[kept++] = lost;
      term = sum;
    }
    parts_.resize(kept);
    if (term != 0) parts_.push_back(term);
  }

  // The nearest double. Not finite once the sum has overflowed.
  [[nodiscard]] double value() const {
    double total = 0;
    for (std::size_t left = parts_.size(); left > 0;) {
      auto const [sum, lost] = two_sum(total, parts_[--left]);
      total = sum;
      if (lost == 0) continue;
      // If that was a tie, the parts below decide it.
      bool const leans = left > 0 && std::signbit(parts_[left - 1]) == std::signbit(lost);
      return leans && (total + 2 * lost) - total == 2 * lost ? total + 2 * lost : total;
    }
    return total;
  }

 private:
  static std::pair<double, double> two_sum(double a, double b) {
    double const sum = a + b;
    double const taken = sum - a;
    return {sum, (a - (sum - taken)) + (b - taken)};
  }

  boost::container::small_vector<double, 2> parts_;
};

}  // namespace freshet
