// How a save gets what an analysis has learnt up to the save's position, from that analysis's thread.
#pragma once

#include <mutex>

#include "engine/control/control.hpp"
#include "io/checkpoint/memories.hpp"

namespace freshet {

inline FutureMemory at_hand(std::optional<Memory> memory) {
  std::promise<std::optional<Memory>> given;
  given.set_value(std::move(memory));
  return given.get_future().share();
}

class Handover {
 public:
  // From ingest's thread, before it goes past that instant. Any earlier save is over.
  FutureMemory ask(Instant at) {
    std::lock_guard const lock(mutex_);
    if (last_.valid()) return last_;
    wanted_ = at;
    return (promise_ = {}).get_future().share();
  }

  // ---- From the analysis's thread.

  // Its position is kEndless if no save waits.
  [[nodiscard]] Instant wanted() const {
    std::lock_guard const lock(mutex_);
    return wanted_;
  }
  // Calls `remember` if a save waits for a position up to `reached`.
  void give(Position reached, FunctionRef<Memory()> remember) {
    std::unique_lock lock(mutex_);
    if (wanted_.position > reached || wanted_.position == kEndless) return;
    wanted_ = {kEndless};
    std::promise<std::optional<Memory>> promise = std::move(promise_);
    lock.unlock();
    try {
      promise.set_value(remember());
    } catch (...) {  // the save fails with it
      promise.set_exception(std::current_exception());
    }
  }
  // The thread ends. This is for all saves from now on.
  void close(std::optional<Memory> memory) {
    std::lock_guard const lock(mutex_);
    if (std::exchange(wanted_, {kEndless}).position != kEndless) promise_.set_value(memory);
    last_ = at_hand(std::move(memory));
  }

 private:
  mutable std::mutex mutex_;
  Instant wanted_{kEndless};
  std::promise<std::optional<Memory>> promise_;
  FutureMemory last_;
};

}  // namespace freshet
