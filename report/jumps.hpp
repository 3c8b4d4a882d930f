// Finds the rounds whose iterations jump, which hints at a change in the graph's structure.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

namespace freshet::report {

class Jumps {
 public:
  static constexpr std::size_t kMostKept = 50;

  struct Round {
    std::uint64_t number;
    double time;
    std::uint64_t position;
    std::uint64_t changes;
    std::uint64_t iterations;
  };
  struct Jump {
    Round round;
    std::uint64_t usual;  // nine in ten of the rounds before took no more
  };

  void add(Round const& round);
  // The rounds to come are not comparable with those so far.
  void forget() { recent_.clear(); }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  // The steepest, in order of time.
  [[nodiscard]] std::span<Jump const> kept() const { return kept_; }

 private:
  void keep(Jump const& jump);

  std::deque<std::uint64_t> recent_;
  std::vector<Jump> kept_;
  std::uint64_t count_ = 0;
};

}  // namespace freshet::report
