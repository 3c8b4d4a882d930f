#include "partition/snapshot.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kLeastNoted = 1 << 22;

}  // namespace

// Between two checks every edge may expire: those of the snapshot, and those that have been noted since.
Snapshot::Snapshot(std::shared_ptr<Store const> store, std::uint64_t edges)
    : store_(std::move(store)),
      cover_(store_->progress.cover_at(store_->progress.finished())),
      most_noted_(std::max(kLeastNoted, edges / 2)),
      log_(edges + 2 * (most_noted_ + kChangesUnchecked * store_->options.lanes.count),
           ChangeLog::Holds::values_before, store_->options.lanes.count) {
  log_.reserve(cover_.owned);
  log_.admit(0);
  rows_.emplace(live_, reader_.emplace(log_, 0)).restart(cover_);
}

bool Snapshot::is_full() {
  unread_from_ = rows_read_.load(std::memory_order_acquire);  // pairs with read(): it is done with those rows
  return unread_from_ < cover_.owned && log_.appended() >= most_noted_;
}

ValuedRow Snapshot::read(Owned v) {
  rows_read_.store(v.index, std::memory_order_release);
  ValuedRow const edges = rows_.value().valued_primary(v);
  live_.unpin();  // the caller may wait for the disk
  return edges;
}

}  // namespace freshet
