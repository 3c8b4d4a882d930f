// What is remembered of the insertions of one half, until each leaves the window.
#pragma once

#include "base/exact_sum.hpp"
#include "base/timed_list.hpp"
#include "partition/revision.hpp"

namespace freshet {

// The weight of a half that weighs `held` and gets another insertion, where none leaves. `how` is not
// Repeat::events.
double combined(Repeat how, double held, double weight);

// A list is empty until a second insertion needs it, since the row's own values describe a single one.
// NOLINTNEXTLINE(bugprone-exception-escape): as for ExactSum
class Insertions {
 public:
  // The insertions of one time count as one.
  struct Weighed {
    double time;
    double weight;
  };

  [[nodiscard]] std::span<Weighed const> weights() const { return weights_.all(); }
  [[nodiscard]] std::span<double const> times() const { return times_.all(); }
  // Whether the row's values say as much.
  [[nodiscard]] bool is_redundant(EdgeValues const& values) const {
    return times_.size() <= 1 &&
           (weights_.size() == 0 || (weights_.size() == 1 && weights_.has(values.time, 0)));
  }
  // The earliest time in either list, or else `latest`.
  [[nodiscard]] double first(double latest) const;

  void prefetch() const { prefetch_line(&weights_), prefetch_line(&times_), prefetch_line(this + 1); }
  void prefetch_lists() const { weights_.prefetch_ends(), times_.prefetch_ends(); }

  // Each of these is for a half that has the values `held`. Returns whether that time is new to it.
  bool add_time(EdgeValues const& held, double time);
  // For sum, min or max.
  void add_weight(Repeat how, EdgeValues const& held, Weighed insertion);
  // The half has been given a weight that replaces all before it.
  void forget_weights() { weights_ = {}, sum_ = {}; }

  void drop_first_time() { times_.erase(0); }
  // Drops the weights up to that time, and returns what the rest come to, or `held` if none are listed.
  double weigh_after(Repeat how, double horizon, double held);

 private:
  void add_weight(Repeat how, Weighed insertion);

  TimedList<Weighed, &Weighed::time> weights_;  // for min and max, only those that beat all later ones
  ExactSum sum_;
  TimedList<double> times_;
};

}  // namespace freshet
