// How far each destination of --alerts has come, on rank 0.
#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include <freshet/function_ref.hpp>

namespace freshet {

struct DestinationState {
  enum class Health { ok, slow, down, failed };

  std::string name;
  std::uint64_t waiting = 0;  // alerts
  std::uint64_t cursor = 0;   // in the spool
  std::uint64_t spooled_bytes = 0;
  std::uint64_t sent = 0;      // alerts, in this run
  std::uint64_t failures = 0;  // tries, likewise
  Health health = Health::ok;
  std::string error{};  // while it is down or has failed
};

// Any thread may call it.
class DestinationStates {
 public:
  void start(std::vector<DestinationState> states, std::uint64_t spool_end, std::uint64_t most_bytes) {
    std::lock_guard const lock(mutex_);
    states_ = std::move(states);
    end_ = spool_end;
    most_bytes_ = most_bytes;
    measure();
  }

  // Before the spool gets that many more for them.
  void offer(std::uint64_t alerts, std::uint64_t spool_end) {
    std::lock_guard const lock(mutex_);
    for (DestinationState& state : states_) state.waiting += alerts;
    end_ = spool_end;
    measure();
  }

  // Returns the state after the change.
  DestinationState update(std::size_t index, FunctionRef<void(DestinationState&)> change) {
    std::lock_guard const lock(mutex_);
    change(states_[index]);
    measure();
    return states_[index];
  }

  [[nodiscard]] std::vector<DestinationState> all() const {
    std::lock_guard const lock(mutex_);
    return states_;
  }
  [[nodiscard]] bool is_spool_full() const { return is_full_; }

 private:
  void measure() {
    for (DestinationState& state : states_)
      state.spooled_bytes = state.waiting > 0 ? end_ - std::min(end_, state.cursor) : 0;
    is_full_ =
        std::ranges::any_of(states_, [&](auto const& state) { return state.spooled_bytes >= most_bytes_; });
  }

  mutable std::mutex mutex_;
  std::vector<DestinationState> states_;
  std::uint64_t end_ = 0;
  std::uint64_t most_bytes_ = 0;
  std::atomic<bool> is_full_ = false;
};

}  // namespace freshet
