// Where an analysis leaves one rank's rows of a result, for questions asked during a run.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include <freshet/kind.hpp>

#include "engine/control/control.hpp"

namespace freshet {

// The most rows that a question can ask for.
inline constexpr std::uint64_t kMostRowsAsked = 10'000;

class LatestResult {
 public:
  struct Rows {
    std::uint64_t round;
    Position first;
    Position last;
    std::shared_ptr<Store const> store;  // that has the names
    Table table;
    std::uint64_t rows = 0;  // of the whole result, over all ranks
  };

  explicit LatestResult(AnalysisSlot& slot) : slot_(slot) {}

  // It keeps the rows of slow rounds, and of others when every rank asks.
  void ask() {
    ++asks;
    slot_.ring_both();
  }

  void put(std::shared_ptr<Rows const> result) {
    std::lock_guard const lock(mutex_);
    result_.swap(result);
  }
  // Null before the first.
  [[nodiscard]] std::shared_ptr<Rows const> get() const {
    std::lock_guard const lock(mutex_);
    return result_;
  }

  std::atomic<std::uint64_t> rounds = 0;  // that the analysis has made, listed or not
  std::atomic<std::uint64_t> asks = 0;    // for its latest; every rank counts the same ones

 private:
  AnalysisSlot& slot_;
  mutable std::mutex mutex_;
  std::shared_ptr<Rows const> result_;
};

}  // namespace freshet
