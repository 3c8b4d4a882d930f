// A rank's latest store. When the writer has renumbered the vertices, readers move on to the new store
// between their rounds. The old one no longer changes, and is freed when its last reader has left.
#pragma once

#include <memory>
#include <mutex>

#include "partition/store.hpp"

namespace freshet {

// A reader holds the lock for no more than the copy of a pointer.
class Generations {
 public:
  explicit Generations(StoreOptions const& options) : latest_(std::make_shared<Store>(options)) {}

  [[nodiscard]] std::shared_ptr<Store const> latest() const {
    std::lock_guard const lock(mutex_);
    return latest_;
  }
  [[nodiscard]] std::uint64_t latest_number() const { return number_.load(std::memory_order_acquire); }

  // A tracker that ends may not have moved on yet, and so has a place in the latest log too.
  void dismiss_reader(int reader, bool with_revisions) const {
    std::lock_guard const lock(mutex_);
    if (auto const& log = latest_->log_for(with_revisions)) log->dismiss(reader);
  }

  // ---- For the writer.

  Store& current() { return *latest_; }
  // Makes `next` the latest store, with the same readers of its logs. Returns the one before.
  std::shared_ptr<Store> replace(std::shared_ptr<Store> next) {
    std::lock_guard const lock(mutex_);
    for (bool const with_revisions : {false, true}) {
      if (auto const& log = latest_->log_for(with_revisions))
        next->start_log(with_revisions).admit_those_of(*log);
    }
    latest_->is_replaced = true;
    latest_.swap(next);
    number_.store(latest_->generation, std::memory_order_release);  // pairs with latest_number()
    return next;
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Store> latest_;
  std::atomic<std::uint64_t> number_ = 0;
};

}  // namespace freshet
