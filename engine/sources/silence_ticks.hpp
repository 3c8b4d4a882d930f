// --tick: moves the clock on while a live source is silent, so that its edges still expire.
#pragma once

#include <freshet/group.hpp>

#include "base/stopwatch.hpp"
#include "io/source.hpp"

namespace freshet {

class SilenceTicks {
 public:
  SilenceTicks(Group& group, std::optional<double> length) : group_(group), length_(length.value_or(0)) {}

  // After a read of the source, which began at `since_asking`. Only one that has just been found silent gets
  // ticks, so a stalled run makes none.
  void count(bool was_silent, Stopwatch const& since_asking) {
    constexpr double kMostAtOnce = 1024;
    if (length_ == 0 || !was_silent) return silence_.reset();
    if (!silence_) silence_ = since_asking, in_silence_ = 0;
    double const owed = silence_->seconds() / length_ - static_cast<double>(in_silence_);
    due_ = group_.from_root(static_cast<std::uint64_t>(std::clamp(owed, 0.0, kMostAtOnce)));
    in_silence_ += due_;
  }

  [[nodiscard]] bool are_due() const { return due_ > 0; }
  // Local, in place of a read: rank 0's piece gets those that are due.
  void make(Piece& piece, double clock) {
    piece.clear();
    for (std::uint64_t left = std::exchange(due_, 0); left > 0 && group_.is_root(); --left) {
      piece.block.changes.push_back({.op = Op::tick});
      piece.block.times.push_back(clock += length_);
    }
  }

 private:
  Group& group_;
  double length_;
  std::optional<Stopwatch> silence_;
  std::uint64_t in_silence_ = 0;  // made or due
  std::uint64_t due_ = 0;
};

}  // namespace freshet
