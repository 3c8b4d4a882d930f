// Keeps out the weights that would end an analysis or overflow a sum. Their lines are bad lines.
#pragma once

#include <cmath>
#include <limits>
#include <string>

#include <freshet/function_ref.hpp>

namespace freshet {

struct Piece;

struct WeightLimits {
  static constexpr double kAny = -std::numeric_limits<double>::infinity();
  // Solvers divide by sums of weights.
  static constexpr double kLeastAmount = 1e-280;
  // No number of lines could make lighter ones overflow.
  static constexpr double kHeavy = 1e280;

  double least = kAny;        // but for 0
  bool bounds_total = false;  // the heavy ones, all added up, must be finite

  [[nodiscard]] bool are_set() const { return least != kAny || bounds_total; }
  [[nodiscard]] bool is_too_low(double weight) const { return weight < least && weight != 0; }
  [[nodiscard]] static double heavy_part(double weight) {
    return std::abs(weight) > kHeavy ? std::abs(weight) : 0;
  }
};

// For a reader, about the changes `first` to `end` - 1, which one line has given. If their weights may be
// past the piece's limits, this notes a Fault of the kind `doubtful`. `text` gives the line.
void doubt_weights(Piece& piece, std::size_t first, std::size_t end, std::uint64_t line,
                   FunctionRef<std::string()> text);

// The heavy weights of all lines so far, added up. Whether a line may add to that depends on those before it.
class HeavyTotal {
 public:
  // Unless the total would overflow.
  bool admit(double heavy) {
    constexpr double kMost = 0.999 * std::numeric_limits<double>::max();  // leaves room for rounding
    return total_ + heavy <= kMost && (total_ += heavy, true);
  }
  void raise_to(double total) { total_ = std::max(total_, total); }
  [[nodiscard]] double value() const { return total_; }

  // Settles the piece's doubts, in order: each line stays, or becomes a bad line and loses its changes.
  void settle(Piece& piece);

 private:
  double total_ = 0;
};

}  // namespace freshet
