// Where isolated vertices are dropped: the task that frees their memory, by renumbering the others into a new
// store.
#pragma once

#include <future>

#include "base/resident.hpp"
#include "engine/ingest/context.hpp"

namespace freshet {

class Reclaimer final : public Task {
 public:
  Reclaimer(IngestContext const& in, Generations& stores) : in_(in), stores_(stores) {}

  // Local, with the totals of all ranks. Renumbering costs time for each vertex and edge that is kept, and
  // each analysis a fresh start. So it waits until the isolated vertices have paid for that.
  void consider(GraphTotals const& all) {
    constexpr std::uint64_t kLeastIsolated = 4096;
    constexpr std::uint64_t kEdgesForVertex = 8;
    std::uint64_t cost = kLeastIsolated + all.connected + all.edges / kEdgesForVertex;
    for (Member const& member : in_.analyses.members()) cost += member.names.size();
    under_way_ |= in_.writer.store().options.drop_isolated && all.isolated > cost;
  }

  State poll() override { return under_way_ ? State::pending : State::idle; }

  // Does a share of the work. After the last, the writers move to the new stores.
  bool run(BatchEnd const& end) override {
    constexpr std::int64_t kHalvesForChange = 16;
    constexpr double kBetweenTrims = 2;  // seconds
    bool const is_done = in_.writer.renumber(kHalvesForChange *
                                             (static_cast<std::int64_t>(end.changes) / in_.group.size() + 1));
    if (!in_.group.all(is_done && !awaits_tracker())) return true;
    for (Member& member : in_.analyses.members()) member.names.look_in(in_.writer.store());
    // Analyses that start anew leave holes in their heaps, each of which would keep the most that it has
    // held.
    bool const trims = since_trimming_.seconds() > kBetweenTrims;
    if (trims) since_trimming_.lap();
    freeing_ = std::async(std::launch::async, [trims, old = in_.writer.move_on(stores_)]() mutable {
      old.reset();
      if (trims) give_back_free_pages();
    });
    in_.control.hurry(in_.control.finished());
    under_way_ = false;
    return false;
  }

 private:
  // An exact tracker must pass through every store, so this one stays until each has begun in it. Under
  // --when-behind skip, that does not go for one that may have fallen off the log.
  [[nodiscard]] bool awaits_tracker() const {
    Store const& store = in_.writer.store();
    if (in_.options.when_behind == WhenBehind::skip &&
        store.progress.finished() - store.origin.position > in_.options.log_limit)
      return false;
    return std::ranges::any_of(in_.analyses.members(), [&](Member const& member) {
      return member.thread && (member.needs.positions || member.needs.insertions) &&
             member.slot.settled_in <= store.generation;
    });
  }

  IngestContext in_;
  Generations& stores_;
  bool under_way_ = false;
  Stopwatch since_trimming_;
  std::future<void> freeing_;
};

}  // namespace freshet
