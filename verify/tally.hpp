// The insertions of each edge that are still in the window, for --repeat sum, min and max.
#pragma once

#include <map>
#include <set>

#include <boost/multiprecision/cpp_bin_float.hpp>

#include <freshet/history.hpp>

namespace freshet::verify {

// Wide enough for any sum of doubles.
using Exact = boost::multiprecision::number<
    boost::multiprecision::cpp_bin_float<2200, boost::multiprecision::digit_base_2>>;

inline double combine(Repeat repeat, double held, double weight) {
  if (repeat == Repeat::sum) return held + weight;
  if (repeat == Repeat::last) return weight;
  return (weight < held) == (repeat == Repeat::min) ? weight : held;
}

// The insertions of one time count as one. The methods that return a number give the edge's weight.
class Tally {
 public:
  explicit Tally(Repeat repeat) : repeat_(repeat) {}

  double add(Ends ends, double time, double weight) {
    Insertions& all = edges_[ends];
    auto const [entry, is_new] = all.by_time.try_emplace(time, weight);
    if (!is_new) {
      count(all, entry->second, -1);
      entry->second = combine(repeat_, entry->second, weight);
    }
    count(all, entry->second, 1);
    return weight_of(all);
  }

  // Some must be later.
  double drop_until(Ends ends, double horizon) {
    Insertions& all = edges_.at(ends);
    for (; all.by_time.begin()->first <= horizon; all.by_time.erase(all.by_time.begin()))
      count(all, all.by_time.begin()->second, -1);
    return weight_of(all);
  }

  void forget(Ends ends) { edges_.erase(ends); }

 private:
  struct Insertions {
    std::map<double, double> by_time;
    std::multiset<double> weights;
    Exact sum;
  };

  void count(Insertions& all, double weight, int sign) const {
    if (repeat_ == Repeat::sum) {
      all.sum += Exact(sign * weight);
    } else if (sign > 0) {
      all.weights.insert(weight);
    } else {
      all.weights.erase(all.weights.find(weight));
    }
  }
  [[nodiscard]] double weight_of(Insertions const& all) const {
    if (repeat_ == Repeat::sum) return all.sum.convert_to<double>();
    return repeat_ == Repeat::min ? *all.weights.begin() : *all.weights.rbegin();
  }

  Repeat repeat_;
  std::unordered_map<Ends, Insertions> edges_;
};

}  // namespace freshet::verify
