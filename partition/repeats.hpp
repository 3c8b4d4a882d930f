// Under a window and --repeat sum, min or max: the insertions that give a half its weight, until each leaves.
//
// Only a half that has been inserted again is in here. It goes by names, so renumbering does not concern it.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include <freshet/function_ref.hpp>

#include "base/exact_sum.hpp"
#include "partition/revision.hpp"

namespace freshet {

// For a half that weighs `held`, where no insertion leaves.
double combined(Repeat repeat, double held, double weight);

// All of it is the writer's, but for saved().
class Repeats {
 public:
  class Half {
   public:
    Half(Name row, Name neighbour, Side side);

    [[nodiscard]] Name row() const { return {row_, std::string_view(texts_).substr(0, row_bytes_)}; }
    [[nodiscard]] Name neighbour() const { return {neighbour_, std::string_view(texts_).substr(row_bytes_)}; }
    [[nodiscard]] Side side() const { return side_; }
    bool operator==(Half const&) const = default;

   private:
    std::uint64_t row_;
    std::uint64_t neighbour_;
    std::uint32_t row_bytes_;
    Side side_;
    std::string texts_;
  };
  // Weights by time. The insertions of one time count as one.
  using Insertions = std::map<double, double>;

  // If so, the store has one lane.
  static bool are_kept(std::optional<double> window, Repeat repeat) {
    return window && repeat != Repeat::last;
  }

  explicit Repeats(Repeat repeat) : repeat_(repeat) {}

  [[nodiscard]] bool is_empty() const { return lists_.empty(); }
  // For a half that is there. Returns its weight, without the insertions up to `horizon`.
  double add(Half const& half, EdgeValues const& held, double weight, double time, double horizon);
  void forget(Half const& half);
  // Tells the new weight of each half that has insertions up to `horizon`, and later ones.
  void expire(double horizon, FunctionRef<void(Half const&, double weight)> reweigh);

  // From one to the other, saved() on any thread gives what a half had at the first. That may be nothing.
  void start_saving();
  void end_saving();
  [[nodiscard]] Insertions saved(Half const& half) const;

 private:
  struct Hash {
    std::size_t operator()(Half const& half) const {
      return mix(half.row().hash()) ^ half.neighbour().hash();
    }
  };
  using Queue = std::multimap<double, Half const*>;
  struct List {
    Insertions insertions;  // for min and max, only those that are better than all later ones
    ExactSum sum;
    Queue::iterator oldest;
  };

  void insert(List& list, double weight, double time) const;
  double settle(Half const& half, List& list, double horizon);
  void save(Half const& half);

  Repeat repeat_;
  mutable std::mutex mutex_;  // held for the copy of one list at most
  std::unordered_map<Half, List, Hash> lists_;
  Queue queue_;
  bool saving_ = false;
  std::unordered_map<Half, Insertions, Hash> before_;  // of the halves that have changed during a save
};

}  // namespace freshet
