// How the threads of one rank signal each other. Nothing here makes ingest wait, outside --sync.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/doorbell.hpp"
#include "base/stopwatch.hpp"
#include "engine/ingest/graph_totals.hpp"

namespace freshet {

// Past the end of any stream.
inline constexpr Position kEndless{~std::uint64_t{0} - 1};

// What ingest and one analysis know of each other.
struct AnalysisSlot {
  Doorbell bell;                           // rings after every batch
  Doorbell end_bell;                       // only when the stream may be over
  std::atomic<std::uint64_t> covered = 0;  // 1 + the `first` of its last round, or 0
};

class Control {
 public:
  // The run is to stop once `stop` is true, or `max_time` seconds from now.
  Control(std::atomic<bool> const* stop, std::optional<double> max_time, std::size_t slots)
      : stop_(stop), max_time_(max_time), slots_(slots) {}

  // Before the threads start, once for each slot.
  AnalysisSlot& take_slot() { return slots_.at(slots_taken_++); }
  // Lets them work, once every rank has them all.
  void start();
  // When ingest has failed on every rank: cancels, and sends home the threads that have not started.
  void abandon(std::string const& reason);

  // Seconds since the stream started.
  [[nodiscard]] double now() const { return clock_.seconds(); }

  // ---- From ingest.

  void wake_analyses() {
    for (AnalysisSlot& slot : slots_) slot.bell.ring();
    if (!end() && !cancelled_) return;
    for (AnalysisSlot& slot : slots_) slot.end_bell.ring();
  }
  // Says, as early as it is known, where the stream ends.
  void set_end(Position end) {
    end_.store(number(end), std::memory_order_release);
    wake_analyses();
  }
  // Whether, within `seconds`, every analysis has a round at `position` or has ended.
  bool wait_for_analyses(Position position, double seconds);
  // Sleeps, unless the run is cancelled.
  void pause(double seconds);
  [[nodiscard]] bool is_told_to_stop() const {
    return (stop_ != nullptr && *stop_) || (max_time_ && age_.seconds() >= *max_time_);
  }

  // ---- From the analyses.

  // False if the run was abandoned before it started.
  bool wait_for_start(AnalysisSlot& slot);
  [[nodiscard]] std::optional<Position> end() const {
    std::uint64_t const end = end_.load(std::memory_order_acquire);
    return end == kOpen ? std::nullopt : std::optional(Position{end});
  }
  void cover(AnalysisSlot& slot, Position first) { set_covered(slot, number(first) + 1); }
  // The analysis makes no more rounds.
  void leave(AnalysisSlot& slot) { set_covered(slot, kOpen); }

  // ---- From any thread.

  // Ends the run. Every thread's next collective carries that to the other ranks. The first reason stays.
  void cancel(std::string const& reason = {});
  [[nodiscard]] std::atomic<bool> const& cancelled() const { return cancelled_; }
  // Empty if there is none on this rank. Ask once the other threads have ended.
  [[nodiscard]] std::string const& reason() const { return reason_; }

  LatestTotals totals;

 private:
  static constexpr std::uint64_t kOpen = ~std::uint64_t{0};

  void set_covered(AnalysisSlot& slot, std::uint64_t covered) {
    slot.covered.store(covered, std::memory_order_release);
    ingest_bell_.ring();
  }

  std::atomic<bool> const* stop_;
  std::optional<double> max_time_;
  Stopwatch age_;
  Stopwatch clock_;
  std::vector<AnalysisSlot> slots_;  // all there from the start, since any thread may ring them to cancel
  std::size_t slots_taken_ = 0;
  Doorbell ingest_bell_;
  std::atomic<std::uint64_t> end_ = kOpen;
  std::atomic<bool> started_ = false;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic_flag has_reason_;
  std::string reason_;
};

}  // namespace freshet
