// How many positions an exact tracker takes at a time. Every rank tells it the same.
//
// A long span saves messages, but its Timeline may grow too large, and may do work that no alert comes of:
// where two paths take turns, neither lasts, and all that hangs from them is lost and found again. So work
// must be paid for by changes and alerts. While it is not, spans shrink, down to single changes if need be.
#pragma once

#include <algorithm>
#include <cstdint>

namespace freshet {

class SpanLength {
 public:
  // In offers and stretches: what a span may take on a rank, besides a share for its revisions and vertices.
  static constexpr std::size_t kWork = 1 << 17;

  [[nodiscard]] std::uint64_t next() const { return length_; }

  // After a span of that length.
  void learn(std::uint64_t length, bool is_done, double work, double changes_and_alerts) {
    constexpr double kWorkPaidByOne = 256;
    constexpr std::uint64_t kLongest = std::uint64_t{1} << 40;
    credit_ = std::min<double>(credit_ + kWorkPaidByOne * changes_and_alerts - work, kWork);
    if (!is_done || credit_ < 0) {
      length_ = std::max<std::uint64_t>(length / (is_done ? 2 : 4), 1);
    } else if (2 * work < kWork + 2 * changes_and_alerts) {
      length_ = std::clamp(2 * length, length_, kLongest);
    }
  }

 private:
  std::uint64_t length_ = std::uint64_t{1} << 32;
  double credit_ = kWork;
};

}  // namespace freshet
