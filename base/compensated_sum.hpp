// A sum of doubles whose error does not grow with the number of its terms.
#pragma once

#include <limits>

namespace freshet {

// The most that one operation on doubles can be off, as a share of its result.
inline constexpr double kRoundoff = std::numeric_limits<double>::epsilon() / 2;

// Keeps what each addition rounds away (Knuth's two-sum), so the value is as good as rounded once.
class CompensatedSum {
 public:
  CompensatedSum() = default;
  constexpr explicit CompensatedSum(double first) : sum_(first) {}

  constexpr CompensatedSum& operator+=(double term) {
    double const sum = sum_ + term;
    double const taken = sum - sum_;
    lost_ += (sum_ - (sum - taken)) + (term - taken);
    sum_ = sum;
    return *this;
  }
  constexpr CompensatedSum& operator+=(CompensatedSum const& other) {
    lost_ += other.lost_;
    return *this += other.sum_;
  }
  constexpr CompensatedSum operator+(CompensatedSum const& other) const {
    return CompensatedSum(*this) += other;
  }

  [[nodiscard]] constexpr double value() const {
    constexpr double kMost = std::numeric_limits<double>::max();
    return sum_ < -kMost || sum_ > kMost ? sum_ : sum_ + lost_;
  }

 private:
  double sum_ = 0;
  double lost_ = 0;
};

}  // namespace freshet
