// Modularity in whole numbers, so that ties are ties and running totals do not drift.
//
// A community's *volume* is the sum of its members' degrees, and `halves` is that of the whole graph.
#pragma once

#include <cstdint>
#include <vector>

namespace freshet::communities {

__extension__ using Wide = __int128;

// What joining two groups that have `edges` between them adds to the modularity, times halves² / 2.
inline Wide gain(std::int64_t edges, std::int64_t volume, std::int64_t other_volume, std::int64_t halves) {
  return Wide{edges} * halves - Wide{volume} * other_volume;
}

// From the halves inside communities, and the sum of the squared volumes.
inline double modularity(std::int64_t inside, Wide squares, std::int64_t halves) {
  if (halves == 0) return 0;
  return static_cast<double>(Wide{inside} * halves - squares) / static_cast<double>(Wide{halves} * halves);
}

// Sums by key, at a cost in proportion to the keys that are used.
template <class Key>
class SparseSums {
 public:
  void resize(std::size_t keys) { sums_.resize(keys); }

  // Amounts of both signs may list a key more than once, and then all but the first have the sum 0.
  [[gnu::always_inline]] void add(Key key, std::int64_t amount) {
    std::int64_t& sum = sums_[static_cast<std::size_t>(key)];
    if (sum == 0) used_.push_back(key);
    sum += amount;
  }
  std::int64_t operator[](Key key) const { return sums_[static_cast<std::size_t>(key)]; }

  // Calls `visit(key, sum)`, and starts again.
  template <class Visit>
  void drain(Visit const& visit) {
    for (Key const key : used_) {
      visit(key, (*this)[key]);
      sums_[static_cast<std::size_t>(key)] = 0;
    }
    used_.clear();
  }

 private:
  std::vector<std::int64_t> sums_;
  std::vector<Key> used_;
};

}  // namespace freshet::communities
