#include "partition/lane.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "partition/repeats.hpp"

namespace freshet {
namespace {

// How many halves ahead each cache line is asked for.
constexpr std::size_t kHeadersAhead = 48;
constexpr std::size_t kBucketsAhead = 24;
constexpr std::size_t kTidyEvery = 256;
constexpr std::uint64_t kLeastStale = 4096;  // entries of the queue of expiries

double later(double a, double b) { return a == kNoTime ? b : b == kNoTime ? a : std::max(a, b); }

}  // namespace

void Lane::apply_until(Position position) {
  std::size_t end = staged.applied;
  while (end < staged.count && rules_.base + staged.halves[end].offset <= position) ++end;
  apply_halves(end);
  if (rules_.followed.positions) pass_rises(position);
}

void Lane::apply_halves(std::size_t end) {
  while (staged.applied < end) {
    std::size_t const from = staged.applied;
    std::size_t const to = staged.applied = std::min(end, from + kTidyEvery);
    if (staged.detailed) {
      for (std::size_t at = from; at < to; ++at) apply<true>(at);
    } else {
      for (std::size_t at = from; at < to; ++at) apply<false>(at);
    }
    tidy();
  }
}

void Lane::expire_at(double clock) {
  expire(clock);
  // A rebuild reads all rows, so the deletions must have paid for that.
  if (deleted_with_time_ > kLeastStale + std::max<std::uint64_t>(expiries_.size() / 4 * 3, cover.owned / 4)) {
    expiries_.rebuild(store(), index_);
    deleted_with_time_ = 0;
  }
  tidy();
}

template <bool Detailed>
inline void Lane::apply(std::size_t at) {
  using Kind = StagedHalf::Kind;
  if (at + kHeadersAhead < staged.count) {
    StagedHalf const& far = staged.halves[at + kHeadersAhead];
    rows(far.side).prefetch_header(far.row);
    if (rules_.log != nullptr) rules_.log->prefetch(far.row);
    StagedHalf const& near = staged.halves[at + kBucketsAhead];
    rows(near.side).prefetch_bucket(near.row, near.neighbour, Detailed);
  }
  StagedHalf const half = staged.halves[at];
  Detail const detail = Detailed ? staged.details[at] : Detail{};
  if (rules_.followed.positions) [[unlikely]] {
    come_to(rules_.base + half.offset);
  }
  if (Detailed && rules_.window &&
      (rules_.repeats != nullptr || expiries_.has_due(detail.clock - *rules_.window)))
    expire(detail.clock);

  if (half.kind == Kind::remove || half.kind == Kind::remove_unknown) {
    auto const cursor = rows(half.side).seek(half.row, half.neighbour);
    bool const present = half.kind == Kind::remove && cursor.present();
    if (Detailed && present && cursor.time() != kNoTime) ++deleted_with_time_;
    if (present) remove(cursor, half.side);
    (present ? totals.counts.deleted : totals.counts.absent) += half.primary;
    return;
  }
  if (half.kind == Kind::tick) return void(++totals.counts.ticks);
  std::int32_t const owned = std::max({cover.owned, half.row.index + 1, half.neighbour.index + 1});
  if (rules_.followed.positions) [[unlikely]] {
    log_births(owned);
  }
  cover.owned = owned;
  cover.ghosts = std::max(cover.ghosts, -half.neighbour.index);
  if (half.kind == Kind::insert) {
    insert(half, detail);
    // An edge that had no time may have got one that is too old.
    if (Detailed && rules_.followed.positions && rules_.window) expire(detail.clock);
  } else if (half.kind == Kind::loop) {
    ++totals.counts.loops;
  }
}

[[gnu::always_inline]] inline void Lane::insert(StagedHalf const& half, Detail const& detail) {
  RowTable& table = rows(half.side);
  auto const cursor = table.seek(half.row, half.neighbour);
  Slot const slot = slot_for(half.neighbour, half.primary);
  EdgeValues values{detail.weight, detail.time, detail.time};
  bool needs_entry = detail.time != kNoTime && rules_.window;
  if (cursor.present()) {
    totals.counts.repeated += half.primary;
    needs_entry &= cursor.time() == kNoTime;
    values.time = later(detail.time, cursor.time());
    values.first =
        rules_.kept == KeptTimes::spans ? std::min(detail.time, cursor.values().first) : values.time;
    totals.has_replaced_weight |= detail.weight != cursor.weight();
    if (rules_.repeat != Repeat::last) values.weight = repeated_weight(cursor, half, detail);
  } else {
    totals.counts.inserted += half.primary;
    if (needs_entry && detail.time <= detail.clock - *rules_.window) {
      totals.counts.expired += half.primary;
      return;
    }
    totals.edges += half.primary;
    if (rules_.counts_connected && !store().has_edge_at(half.row)) ++totals.connected;
    if (rules_.log != nullptr)
      rules_.log->append({half.row, half.neighbour, half.side, half.primary, true}, rules_.batch, index_);
  }
  tell_copies(cursor, slot, half.side);
  if (rules_.revisions != nullptr) [[unlikely]] {
    revise(cursor, slot, half.side, values);
  }
  table.put(cursor, slot, values);
  if (needs_entry) expiries_.push({values.time, half.row, half.neighbour, half.side});
}

// What the line's own time pushes out of the window is left out at once, or readers could see a weight that
// the edge had at no position.
double Lane::repeated_weight(RowTable::Cursor const& cursor, StagedHalf const& half, Detail const& detail) {
  double weight = combined(rules_.repeat, cursor.weight(), detail.weight);
  if (rules_.repeats != nullptr) {
    double const clock = detail.time == kNoTime ? detail.clock : std::max(detail.clock, detail.time);
    weight =
        rules_.repeats->add({store().names.name(half.row), store().names.name(half.neighbour), half.side},
                            cursor.values(), detail.weight, detail.time, clock - rules_.window.value());
  }
  check_weight(weight, half.row, half.neighbour);
  return weight;
}

void Lane::check_weight(double weight, Vertex row, Vertex neighbour) const {
  if (std::isfinite(weight)) return;
  throw Error(fmt::format("the weights of the edge between {} and {} add up to more than {:.2g}",
                          store().names.name(row).spelling(), store().names.name(neighbour).spelling(),
                          std::numeric_limits<double>::max()));
}

// Before the half changes. Of a half that lasts, only what some reader follows is logged.
void Lane::revise(RowTable::Cursor const& cursor, Slot half, Side side,
                  std::optional<EdgeValues> const& after) {
  Revision const revision{{cursor.v, neighbour_in(half), side, (half & kPrimary) != 0, !cursor.present()},
                          cursor.present() && after,
                          rules_.followed.positions ? now_ : Instant{rules_.batch},
                          cursor.present() ? cursor.values() : EdgeValues{},
                          after.value_or(EdgeValues{})};
  bool const is_followed = (rules_.followed.weights && revision.before.weight != revision.after.weight) ||
                           (rules_.followed.times && revision.before.time != revision.after.time) ||
                           (rules_.followed.spans && revision.before.first != revision.after.first);
  if (!revision.lasts || is_followed) rules_.revisions->append(revision, index_);
}

void Lane::log_births(std::int32_t owned) {
  for (Owned const v : OwnedRange{cover.owned, owned}) {
    if (store().options.lanes.of(v) == index_)
      rules_.revisions->append(Revision{.half = {v, v, Side::out, false, true}, .at = now_}, index_);
  }
}

// Before the change at that position.
void Lane::come_to(Position position) {
  pass_rises(Position{number(position) - 1});
  now_.position = position;
  if (rises_passed_ < rules_.rises.size() && rules_.rises[rises_passed_].position == position)
    now_ = rules_.rises[rises_passed_];
}

// What expires has the position of the line that moved the clock, which may never come to this rank.
void Lane::pass_rises(Position position) {
  for (; rises_passed_ < rules_.rises.size() && rules_.rises[rises_passed_].position <= position;
       ++rises_passed_) {
    now_ = rules_.rises[rises_passed_];
    if (rules_.window) expire(now_.clock);
  }
}

[[gnu::always_inline]] inline void Lane::remove(RowTable::Cursor const& cursor, Side side) {
  Slot const slot = *cursor.place.slot;
  bool const primary = (slot & kPrimary) != 0;
  totals.edges -= primary;
  if (rules_.log != nullptr)
    rules_.log->append({cursor.v, neighbour_in(slot), side, primary, false}, rules_.batch, index_);
  tell_copies(cursor, slot, side);
  if (rules_.revisions != nullptr) [[unlikely]] {
    revise(cursor, slot, side, std::nullopt);
  }
  if (rules_.repeats != nullptr && !rules_.repeats->is_empty()) [[unlikely]] {
    rules_.repeats->forget({store().names.name(cursor.v), store().names.name(neighbour_in(slot)), side});
  }
  rows(side).erase(cursor.v, *cursor.place.slot);
  if (rules_.counts_connected && !store().has_edge_at(cursor.v)) --totals.connected;
}

// Before the half changes.
[[gnu::always_inline]] inline void Lane::tell_copies(RowTable::Cursor const& cursor, Slot half, Side side) {
  if (rules_.snapshot != nullptr && (half & kPrimary) != 0) [[unlikely]] {
    rules_.snapshot->note(cursor, neighbour_in(half), index_);
  }
  if (rules_.renumbering != nullptr) [[unlikely]] {
    rules_.renumbering->note(cursor.v, neighbour_in(half), side, index_);
  }
}

// Each half expires by the same rule on its own rank, so the two agree at the end of every batch.
void Lane::expire(double clock) {
  double const horizon = clock - *rules_.window;
  while (expiries_.has_due(horizon)) {
    Expiries::Entry const due = expiries_.pop(store());
    auto const cursor = rows(due.side).seek(due.row, due.neighbour);
    if (!cursor.present() || cursor.time() == kNoTime) {
      deleted_with_time_ -= static_cast<std::uint64_t>(deleted_with_time_ > 0);
    } else if (cursor.time() > horizon) {
      expiries_.push({cursor.time(), due.row, due.neighbour, due.side});
    } else {
      totals.counts.expired += *cursor.place.slot & kPrimary;
      remove(cursor, due.side);
    }
  }
  if (rules_.repeats != nullptr) expire_repeats(horizon);
}

void Lane::expire_repeats(double horizon) {
  rules_.repeats->expire(horizon, [&](Repeats::Half const& half, double weight) {
    auto const find = [&](Name name) { return store().names.find(name, name.hash()).value(); };
    auto const cursor = rows(half.side()).seek(find(half.row()).owned(), find(half.neighbour()));
    Slot const slot = *cursor.place.slot;
    check_weight(weight, cursor.v, neighbour_in(slot));
    EdgeValues values = cursor.values();
    values.weight = weight;
    tell_copies(cursor, slot, half.side());
    if (rules_.revisions != nullptr) revise(cursor, slot, half.side(), values);
    rows(half.side()).put(cursor, slot, values);
  });
}

void Lane::expire_after(double horizon) {
  expiries_.rebuild(store(), index_);
  for (Expiries all = std::exchange(expiries_, {}); all.size() > 0;) {
    Expiries::Entry const entry = all.pop(store());
    if (entry.time <= horizon) {
      expiries_.push(entry);
      continue;
    }
    auto const cursor = rows(entry.side).seek(entry.row, entry.neighbour);
    totals.counts.expired += *cursor.place.slot & kPrimary;
    remove(cursor, entry.side);
  }
}

void Lane::take_expiries(Expiries& expiries) {
  std::swap(expiries_, expiries);
  deleted_with_time_ = 0;
}

void Lane::tidy() {
  store().out_rows.tidy(index_);
  store().in_rows.tidy(index_);
  if (store().options.lanes.count == 1) store().epochs.collect();
}

}  // namespace freshet
