#include "partition/snapshot.hpp"

#include <freshet/error.hpp>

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
  reader_.emplace(log_, 0);
  is_logged_.reserve(cover_.size());
}

bool Snapshot::is_full() {
  unread_from_ = rows_read_.load(std::memory_order_acquire);  // pairs with read(): it is done with those rows
  return unread_from_ < cover_.owned && log_.appended() >= most_noted_;
}

std::vector<Snapshot::Edge> const& Snapshot::read(Owned v) {
  rows_read_.store(v.index, std::memory_order_release);
  edges_.clear();
  {
    Epochs::Pin const pin(store_->epochs);
    Row const row = store_->out_rows.row(v);
    SlotFilter const filter(cover_, true);
    for (std::uint32_t at = 0; at < row.size(); ++at) {
      Slot const slot = simd::load(row.slots()[at]);
      if (filter.keeps(slot)) edges_.push_back({neighbour_in(slot), row.values(at)});
    }
  }
  if (reader_.value().has_unconsumed(v)) take_back(v);
  return edges_;
}

// For each neighbour in the log, the state before its oldest entry counts.
void Snapshot::take_back(Owned v) {
  later_.clear();
  if (!reader_.value().unconsumed(v, later_)) throw Error("a save fell off its log");
  auto const is_logged = [&](Vertex u) -> bool& { return is_logged_[u.index + cover_.ghosts]; };
  for (Revision const& later : later_) is_logged(later.half.neighbour) = true;
  std::erase_if(edges_, [&](Edge const& edge) { return is_logged(edge.target); });
  for (std::size_t i = later_.size(); i-- > 0;) {
    if (std::exchange(is_logged(later_[i].half.neighbour), false) && later_[i].was_present())
      edges_.push_back({later_[i].half.neighbour, later_[i].before});
  }
}

}  // namespace freshet
