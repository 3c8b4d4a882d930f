#include "partition/renumbering.hpp"

namespace freshet {

Renumbering::Renumbering(Store const& old, double share, bool expires)
    : next(std::make_shared<Store>(old.options, old.generation + 1)),
      next_expiries(old.options.lanes.count),
      old_(old),
      expires_(expires),
      notes_(old.options.lanes.count) {
  // Growing takes a pause. So there is room for the next store to fill up as the old one did.
  constexpr double kGrowth = 2.5;
  next->names.reserve(static_cast<std::size_t>(old.names.size().size() * std::min(1.0, kGrowth * share)));
}

bool Renumbering::advance(std::int64_t halves) {
  constexpr std::int64_t kHalvesForRow = 2;  // what a row costs besides its halves
  constexpr std::int64_t kLooksForHalf = 4;  // at empty rows
  owned_.reserve(old_.names.size().owned);
  ghosts_.reserve(old_.names.size().ghosts);
  for (Notes& notes : notes_) {
    for (Changed const& half : notes.changed) copy_half(half);
    notes.changed.clear();
  }

  std::int32_t const rows = old_.progress.cover_at(old_.progress.finished()).owned;
  for (std::int64_t looks = halves * kLooksForHalf; looks > 0 && copied_ < rows; --looks, ++copied_) {
    Owned const v{copied_};
    if (!old_.has_edge_at(v)) continue;
    looks -= kLooksForHalf *
             (kHalvesForRow + copy_row(v, Side::out) + (old_.options.directed ? copy_row(v, Side::in) : 0));
  }
  next->names.index_appended();
  next->reserve_rows();
  for (int lane = 0; lane < next->options.lanes.count; ++lane) {
    next->out_rows.tidy(lane);
    next->in_rows.tidy(lane);
  }
  next->epochs.collect();
  return copied_ == rows;
}

void Renumbering::forget_until(double horizon) {
  for (Expiries& lane : next_expiries) {
    while (lane.has_due(horizon)) {
      Expiries::Entry entry = lane.pop(*next);
      auto const half = next->rows(entry.side).seek(entry.row, entry.neighbour);
      if (!half.present() || half.time() == kNoTime) continue;
      entry.time = half.values().first;
      lane.push(entry);
      if (entry.time <= horizon) break;  // the next batch expires it
    }
  }
}

std::optional<Vertex> Renumbering::find(Vertex v) const {
  return place(v) == 0 ? std::nullopt : std::optional(Vertex{place(v) - kMostVertices});
}

Vertex Renumbering::keep(Vertex v) {
  std::int32_t& known = place(v);
  if (known == 0) known = next->names.append(old_.names.name(v), !v.is_ghost()).index + kMostVertices;
  return {known - kMostVertices};
}

void Renumbering::copy_half(Changed const& half) {
  Owned const row = keep(half.row).owned();
  if (half.row.index >= copied_) return;
  auto const from = old_.rows(half.side).seek(half.row, half.neighbour);
  auto const neighbour = from.present() ? keep(half.neighbour) : find(half.neighbour);
  if (!neighbour) return;

  RowTable& table = next->rows(half.side);
  table.reserve(row.index + 1);
  auto const to = table.seek(row, *neighbour);
  if (!from.present()) return to.present() ? table.erase(row, *to.place.slot) : void();
  if (expires_ && from.values().first < (to.present() ? to.values().first : kNoTime))
    expiries_of(row).push({from.values().first, row, *neighbour, half.side});
  table.put(to, slot_for(*neighbour, (*from.place.slot & kPrimary) != 0), from.values(), from.repeated());
}

// Returns the number of its halves.
std::uint32_t Renumbering::copy_row(Owned v, Side side) {
  std::uint32_t const live = old_.rows(side).degree_hint(v);
  if (live == 0) return 0;
  Owned const row = keep(v).owned();
  next->rows(side).reserve(row.index + 1);
  next->rows(side).copy_row(row, old_.rows(side).row(v), live, [&](Vertex u) { return keep(u); });
  if (expires_) expiries_of(row).push_row(*next, row, side);
  return live;
}

}  // namespace freshet
