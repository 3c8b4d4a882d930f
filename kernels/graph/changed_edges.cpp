#include "kernels/graph/changed_edges.hpp"

namespace freshet {

std::optional<EdgeValues> ChangedEdge::at(Position position) const {
  auto const later = first_past(position);
  if (later == revisions.begin()) return later->if_present_before();
  return std::prev(later)->is_present() ? std::optional(std::prev(later)->after) : std::nullopt;
}

void ChangedEdges::clear(Round const& round) {
  directed_ = round.directed();
  rows_.grow({round.cover().owned, 0});
  for (Owned const v : changed_rows_) rows_[v] = {};
  changed_rows_.clear();
  gathered_.clear();
}

// A counting sort by row.
void ChangedEdges::load(Round& round, bool values) {
  clear(round);
  std::span<Revision const> const all = all_ = round.readers().revisions();
  auto const counts = [&](Revision const& revision) {
    return !revision.is_birth() && (values || !revision.lasts);
  };
  constexpr std::size_t kAhead = 16;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i + kAhead < all.size()) prefetch_place(all[i + kAhead].half.row);
    if (counts(all[i]) && rows_[all[i].half.row].to++ == 0) changed_rows_.push_back(all[i].half.row);
  }
  std::uint32_t total = 0;
  for (Owned const v : changed_rows_) {
    RowRange& row = rows_[v];
    row.from = total;
    total += std::exchange(row.to, total);
  }
  order_.resize(total);
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    if (i + kAhead < all.size()) prefetch_place(all[i + kAhead].half.row);
    if (!counts(all[i])) continue;
    LoggedHalf const& half = all[i].half;
    RowRange& row = rows_[half.row];
    order_[row.to++] =
        static_cast<std::uint64_t>(half.side) << 63 | std::uint64_t{slot_for(half.neighbour)} << 32 | i;
    row.outs += static_cast<std::uint32_t>(half.side == Side::out);
  }
  gathered_.reserve(total);
  gathered_start_ = gathered_.data();
}

void ChangedEdges::gather_all() {
  for (Owned const v : changed_rows_) {
    RowRange& row = rows_[v];
    std::sort(&order_[row.from], order_.data() + row.to);
    row.gathered_end = row.to;
  }
  for (std::uint64_t const place : order_) gathered_.push_back(all_[static_cast<std::uint32_t>(place)]);
}

std::uint32_t ChangedEdges::gather(RowRange& row) const {
  std::lock_guard const lock(gathering_);
  std::atomic_ref const end(row.gathered_end);
  if (end.load(std::memory_order_relaxed) == 0) {
    std::span const own = std::span(order_).subspan(row.from, row.to - row.from);
    std::ranges::sort(own);
    for (std::uint64_t const place : own) gathered_.push_back(all_[static_cast<std::uint32_t>(place)]);
    end.store(static_cast<std::uint32_t>(gathered_.size()),
              std::memory_order_release);  // pairs with in_row()
  }
  return end.load(std::memory_order_relaxed);
}

}  // namespace freshet
