// How the threads of one rank signal each other. Ingest waits here only under --sync and --step, and for a
// tracker that would otherwise lose alerts.
#pragma once

#include <atomic>
#include <latch>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <freshet/function_ref.hpp>

#include "base/doorbell.hpp"
#include "base/stopwatch.hpp"
#include "engine/control/destination_states.hpp"
#include "engine/control/graph_totals.hpp"

namespace freshet {

// Past the end of any stream.
inline constexpr Position kEndless{~std::uint64_t{0} - 1};

enum class Alerts { none, differences, exact };

// How far the slowest trackers that alert have come.
struct Followed {
  Position taken = kEndless;      // from the log
  Position alerted = kEndless;    // by those that are exact
  bool waits_for_ingest = false;  // a callback of the host's does, and so they may be waiting too

  Followed operator+(Followed other) const {
    return {std::min(taken, other.taken), std::min(alerted, other.alerted),
            waits_for_ingest || other.waits_for_ingest};
  }
};

// What ingest and one analysis know of each other. It serves another when that one has been removed.
struct AnalysisSlot {
  Doorbell bell;                           // rings after every batch
  Doorbell end_bell;                       // only when the stream may be over
  std::atomic<std::uint64_t> covered = 0;  // 1 + the `first` of its last round, or 0
  std::atomic<bool> stop = false;          // it is being removed, or the run is cancelled
  bool is_taken = false;
  bool needs_every_change = false;
  Alerts alerts = Alerts::none;
  std::atomic<Position> taken{};    // a tracker has taken the log's changes up to here
  std::atomic<Position> alerted{};  // and has given their alerts up to here
  // 1 + the generation of the latest store in which it has made a round, or 0.
  std::atomic<std::uint64_t> settled_in = 0;
  // For one that is to use weights once there are any: the last position without.
  std::atomic<Position> weightless_until = kEndless;
  int number = 0;  // a tracker's among the log's readers

  void ring_both() {
    bell.ring();
    end_bell.ring();
  }
};

class Control {
 public:
  // Seconds for which ingest may sleep, before the ranks vote again on whether the run goes on.
  static constexpr double kLongestWait = 0.05;

  // The run is to stop once `stop` is true, or `max_time` seconds from now.
  Control(std::atomic<bool> const* stop, std::optional<double> max_time, std::size_t slots)
      : stop_(stop), max_time_(max_time), slots_(slots) {}

  // From ingest's thread. Both throw UsageError if there is no slot left.
  void check_free_slot() const;
  AnalysisSlot& take_slot();
  // Lets the threads work, once every rank has them all.
  void start();
  // When ingest has failed on every rank: cancels, and sends home the threads that have not started.
  void abandon(std::string const& reason);

  [[nodiscard]] bool has_started() const { return started_; }
  // Seconds since the stream started.
  [[nodiscard]] double now() const { return clock_.seconds(); }

  // ---- From ingest.

  // The latest store has a batch that ends there.
  void set_finished(Position position, bool wants_rounds) {
    finished_.store(position, std::memory_order_release);
    if (wants_rounds) wanted_.store(position, std::memory_order_release);
    if (wants_rounds || end()) wake_analyses();
  }
  // Says, as early as it is known, where the stream ends.
  void set_end(Position end) {
    end_.store(number(end), std::memory_order_release);
    wake_analyses();
  }
  // Every rank has finished its last batch, and there are to be no final results. Stops the analyses, but for
  // those that need every change, which end when they have given their alerts.
  void suspend();
  // Whether, within `seconds`, every analysis has a round at `position` or has ended.
  bool wait_for_analyses(Position position, double seconds);
  [[nodiscard]] Followed followed();
  // Has the trackers that alert take the log up to there, even if no round of theirs is due.
  void hurry(Position position);
  // Waits that long at most for `may_go_on`, which looks at followed().
  void wait_for_trackers(FunctionRef<bool()> may_go_on, double seconds) {
    ingest_bell_.wait([&] { return cancelled_ || may_go_on(); }, seconds);
  }
  // Sleeps, unless the run is cancelled.
  void pause(double seconds);
  [[nodiscard]] bool is_told_to_stop() const {
    return must_stop_ || (stop_ != nullptr && *stop_) || (max_time_ && age_.seconds() >= *max_time_);
  }

  // ---- From the analyses.

  // False if the run was abandoned before it started.
  [[nodiscard]] bool wait_for_start() const;
  [[nodiscard]] Position finished() const { return finished_.load(std::memory_order_acquire); }
  // The latest position that calls for a round. Under --step, most do not.
  [[nodiscard]] Position wanted() const { return wanted_.load(std::memory_order_acquire); }
  [[nodiscard]] Position hurried() const { return hurried_.load(std::memory_order_acquire); }
  [[nodiscard]] std::optional<Position> end() const {
    std::uint64_t const end = end_.load(std::memory_order_acquire);
    return end == kOpen ? std::nullopt : std::optional(Position{end});
  }
  [[nodiscard]] bool is_suspended() const { return suspended_; }
  // Returns when the spool of alerts has room, the run is to stop, or `stop` is true.
  void wait_for_spool(std::atomic<bool> const& stop) const;
  void cover(AnalysisSlot& slot, Position first) { set_covered(slot, number(first) + 1); }
  // The analysis makes no more rounds.
  void leave(AnalysisSlot& slot) {
    slot.taken = slot.alerted = kEndless;
    slot.settled_in = kOpen;
    set_covered(slot, kOpen);
  }
  // Of a slot's `taken` or `alerted`.
  void advance(std::atomic<Position>& mark, Position position) {
    mark.store(position, std::memory_order_release);
    ingest_bell_.ring();
  }

  // ---- From the threads that call the host back.

  void adopt_thread() { of_this_thread = this; }
  // Runs `wait`, which waits for ingest. If a callback does that, ingest waits for no tracker meanwhile.
  static void wait_for_ingest(FunctionRef<void()> wait);

  // ---- From any thread.

  // As a signal would.
  void tell_to_stop() { must_stop_ = true; }
  // Ends the run. Every thread's next collective carries that to the other ranks. The first reason stays.
  void cancel(std::string const& reason = {});
  [[nodiscard]] std::atomic<bool> const& cancelled() const { return cancelled_; }
  // Empty if there is none on this rank. Ask once the other threads have ended.
  [[nodiscard]] std::string const& reason() const { return reason_; }

  // On rank 0: the position up to which a crash loses nothing. It only rises.
  [[nodiscard]] Position durable() const { return durable_; }
  void raise_durable(Position position);

  LatestTotals totals;
  DestinationStates destinations;

 private:
  static constexpr std::uint64_t kOpen = ~std::uint64_t{0};

  void wake_analyses() {
    bool const may_be_over = end().has_value();
    for (AnalysisSlot& slot : slots_in_use()) may_be_over ? slot.ring_both() : slot.bell.ring();
  }
  [[nodiscard]] std::span<AnalysisSlot> slots_in_use() { return std::span(slots_).first(slots_used_); }
  void set_covered(AnalysisSlot& slot, std::uint64_t covered) {
    slot.covered.store(covered, std::memory_order_release);
    ingest_bell_.ring();
  }

  static inline thread_local Control* of_this_thread = nullptr;

  std::atomic<bool> const* stop_;
  std::atomic<int> callbacks_waiting_ = 0;
  std::optional<double> max_time_;
  Stopwatch age_;
  Stopwatch clock_;
  std::vector<AnalysisSlot> slots_;  // all there from the start, since any thread may ring them to cancel
  std::size_t slots_used_ = 0;       // the others have never been taken
  Doorbell ingest_bell_;
  std::atomic<Position> finished_{};
  std::atomic<Position> wanted_{};
  std::atomic<Position> hurried_{};
  std::atomic<Position> durable_{};
  std::atomic<std::uint64_t> end_ = kOpen;
  std::atomic<bool> started_ = false;
  std::latch start_bell_{1};
  std::atomic<bool> must_stop_ = false;
  std::atomic<bool> suspended_ = false;
  std::atomic<bool> cancelled_ = false;
  std::atomic_flag has_reason_;
  std::string reason_;
};

}  // namespace freshet
