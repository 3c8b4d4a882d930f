// One value for each rank.
#pragma once

#include <vector>

#include "partition/types.hpp"

namespace freshet {

// Ranks 0 to count - 1, for a range-based `for`.
struct RankRange {
  struct Iterator {
    int index;
    Rank operator*() const { return Rank{index}; }
    void operator++() { ++index; }
    bool operator==(Iterator const&) const = default;
  };

  int count;

  [[nodiscard]] static Iterator begin() { return {0}; }
  [[nodiscard]] Iterator end() const { return {count}; }
};

template <class T>
class PerRank {
 public:
  explicit PerRank(int ranks) : values_(ranks) {}

  T& operator[](Rank rank) { return values_[number(rank)]; }
  T const& operator[](Rank rank) const { return values_[number(rank)]; }
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

 private:
  std::vector<T> values_;
};

}  // namespace freshet
