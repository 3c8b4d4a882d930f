// The scores of docs/bursts.md, worked out one line after another. It forgets nothing to save memory.
#pragma once

#include <array>

#include <freshet/verify.hpp>

namespace freshet::verify {

class BurstScores {
 public:
  struct End {
    double level = 0;
    double ratio = 0;
    bool is_excessive = false;
  };
  struct Scored {
    Line const* line = nullptr;  // null if the change is no insertion, or is ignored
    std::array<End, 2> ends{};   // its source and its target

    [[nodiscard]] double score() const { return ends[0].ratio * ends[1].ratio; }
  };

  // It stands at the claim's `learns_since`. Throws Settled if the scores cannot be known.
  BurstScores(Claim const& claim, History const& history);

  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] double half_life() const { return half_life_; }
  // Goes on by one position.
  Scored next();

 private:
  struct Past {
    double time = 0;
    double level = 0;
    double quick_level = 0;
    double counted = 0;
    double peak = 0;
    double usual_peak = 0;
    double calm = 0;
    double forgotten = -1;
  };

  void read_clock();
  End count(Past& past, double now) const;

  History const& history_;
  double half_life_;
  double least_;
  std::uint64_t position_ = 0;
  std::size_t line_ = 0;
  std::optional<double> clock_;
  double origin_ = 0;
  std::array<std::vector<Past>, 2> pasts_;
};

// Whether a stated score is the true one, but for rounding.
bool is_about(double stated, double truth);

}  // namespace freshet::verify
