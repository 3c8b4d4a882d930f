// Scores each insertion by how far both its ends are from their habits.
//
// A vertex's owner has its habits, by name, so they outlast the window and its index. Both owners of an
// insertion see the same stream, so the scores do not depend on batches or ranks.
#pragma once

#include <freshet/round.hpp>

#include "base/packing.hpp"
#include "kernels/bursts/habit.hpp"
#include "kernels/graph/id_map.hpp"
#include "partition/tape.hpp"

namespace freshet::bursts {

// A name, as a key of an IdMap.
inline std::uint64_t key_of(Name name) { return std::min(name.code, ~std::uint64_t{1}); }

// Collective. Carries a value for each insertion from its target's owner to its source's. Both know which
// comes next, so it needs no address.
template <class Value>
void pass_to_sources(Group& group, std::span<Tape::Insertion const> insertions, std::vector<Value>& values) {
  if (group.size() == 1) return;
  Mail<Value> mail(group.size());
  for (std::size_t i = 0; i < insertions.size(); ++i) {
    if (insertions[i].source_owner != group.rank()) mail.post(insertions[i].source_owner, values[i]);
  }
  group.exchange(mail);
  PerRank<std::size_t> read(group.size());
  for (std::size_t i = 0; i < insertions.size(); ++i) {
    if (Rank const from = insertions[i].target_owner; from != group.rank())
      values[i] = mail.in[from][read[from]++];
  }
}

class Scorer {
 public:
  // Takes the key half_life=. `least` is as for Habit, and does not change a score.
  Scorer(Setup& setup, double least);

  [[nodiscard]] double half_life() const { return half_life_; }
  [[nodiscard]] double least() const { return least_; }
  void add_facts(Facts& facts) const;

  // Local, in a round from scratch.
  void start(Round& round);
  // Collective. Learns from the stretch that has just been read.
  void score(Round& round, Tape::Stretch const& stretch);
  // After that, on the owner of an insertion's source, by its place. One that is not scored has zeros.
  [[nodiscard]] Reading const& source(std::size_t place) const { return readings_[0][place]; }
  [[nodiscard]] Reading const& target(std::size_t place) const { return readings_[1][place]; }
  [[nodiscard]] double burst(std::size_t place) const { return source(place).ratio * target(place).ratio; }

  // As for an Analysis. What was learnt with another half-life is left out.
  void save(std::string& bytes) const;
  void recall(Unpacker& bytes, Rank rank, int ranks);

 private:
  using Habits = IdMap<Habit, std::uint64_t, PageAllocator>;
  // What all ranks know alike. Checkpoints hold it as it lies in memory.
  struct Course {
    Position since{};
    Position position{};
    std::uint64_t keys = 0;      // a digest of ignore= and least=
    std::uint64_t is_whole = 1;  // it has seen all insertions since then, with these keys
    double origin = 0;           // the clock at which its own time was 0
    double clock = kNoClock;
  };

  void follow_clock(std::span<Instant const> rises);
  void forget(double now);
  void tell_of_times(Round& round, Tape::Stretch const& stretch);

  double half_life_;
  double least_;
  std::optional<Course> course_;
  std::array<Habits, 2> habits_;  // by Side
  double swept_at_ = 0;
  std::vector<Moment> moments_;                   // of the stretch's rises
  std::array<std::vector<Reading>, 2> readings_;  // of its insertions, by Side
  bool has_other_past_ = false;
  bool has_told_of_times_ = false;
};

}  // namespace freshet::bursts
