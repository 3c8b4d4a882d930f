// A rank's latest store. When the writer has renumbered the vertices, readers move on to the new store
// between their rounds. The old one no longer changes, and is freed when its last reader has left.
#pragma once

#include <memory>
#include <mutex>

#include "partition/store.hpp"

namespace freshet {

// The lock is held for no more than the copy of a pointer.
class Generations {
 public:
  explicit Generations(StoreOptions const& options) : latest_(std::make_shared<Store>(options)) {}

  [[nodiscard]] std::shared_ptr<Store const> latest() const {
    std::lock_guard const lock(mutex_);
    return latest_;
  }
  [[nodiscard]] std::uint64_t latest_number() const { return number_.load(std::memory_order_acquire); }

  // A tracker that ends may not have moved on yet, and so has a place in the latest log too.
  void dismiss_reader(int reader) const {
    std::lock_guard const lock(mutex_);
    latest_->log.value().dismiss(reader);
  }

  // ---- For the writer.

  Store& current() { return *latest_; }
  void replace(std::shared_ptr<Store> next) {
    if (latest_->log) next->start_log();
    std::lock_guard const lock(mutex_);
    if (latest_->log) next->start_log().admit_those_of(*latest_->log);
    latest_.swap(next);
    number_.store(latest_->generation, std::memory_order_release);  // pairs with latest_number()
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Store> latest_;
  std::atomic<std::uint64_t> number_ = 0;
};

}  // namespace freshet
