// How many insertions each repeated edge has in the window. An edge with one needs no entry, since its row
// has that one's time. It goes by names, so renumbering does not concern it.
#pragma once

#include "base/timed_list.hpp"
#include "kernels/bursts/scorer.hpp"

namespace freshet::features {

// No method is collective.
class RepeatCounts {
 public:
  struct Edge {
    std::uint64_t source;
    std::uint64_t target;
    bool operator==(Edge const&) const = default;
  };
  static Edge edge_of(Name source, Name target) { return {bursts::key_of(source), bursts::key_of(target)}; }

  [[nodiscard]] bool is_empty() const { return edges_.size() == 0; }
  void prefetch(Edge edge) const { edges_.prefetch(edge); }
  // Some time after that.
  void prefetch_times(Edge edge) const {
    if (Counts const* const counts = edges_.address_of(edge)) counts->times.prefetch_ends();
  }

  // For an edge that is there already. Those of its times that are up to `horizon` no longer count.
  // `time_before()` is asked for if it has had one insertion so far.
  template <class TimeBefore>
  std::int64_t add(Edge edge, double time, double horizon, TimeBefore const& time_before) {
    Counts& counts = edges_[edge];
    if (counts.total == 0) counts.add({time_before(), 1});
    counts.add({time, 1});
    for (; counts.times.all().front().time <= horizon; counts.times.erase(0))
      counts.total -= counts.times.all().front().count;
    return counts.total;
  }
  void remove(Edge edge) {
    if (edges_.address_of(edge) != nullptr) edges_.erase(edge);
  }
  // Drops those that the round's graph lacks.
  void keep_those_of(Round& round);

  // As for an Analysis.
  void save(std::string& bytes) const;
  void recall(Unpacker& bytes, Rank rank, int ranks);

 private:
  struct AtTime {
    double time;
    std::int64_t count;
  };
  struct Counts {
    TimedList<AtTime, &AtTime::time> times;
    std::int64_t total = 0;

    void add(AtTime more) {
      total += more.count;
      if (!times.add(more)) times.all()[times.place_of(more.time)].count += more.count;
    }
  };

  IdMap<Counts, Edge, PageAllocator> edges_;
};

}  // namespace freshet::features
