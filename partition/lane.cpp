#include "partition/lane.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "partition/look_ahead.hpp"

namespace freshet {
namespace {

// How many halves ahead each cache line is asked for.
constexpr std::size_t kHeadersAhead = 48;
constexpr std::size_t kBucketsAhead = 24;
constexpr std::size_t kStepAhead = 4;
constexpr std::size_t kTidyEvery = 256;
constexpr std::uint64_t kLeastStale = 4096;  // entries of the queue of expiries

double later(double a, double b) { return a == kNoTime ? b : b == kNoTime ? a : std::max(a, b); }

[[gnu::always_inline]] inline Cover covering(Cover cover, StagedHalf const& half) {
  return {std::max({cover.owned, half.row.index + 1, half.neighbour.index + 1}),
          std::max(cover.ghosts, -half.neighbour.index)};
}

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
      apply_timed(from, to);
    } else if (rules_.are_plain()) {
      rules_.log != nullptr ? apply_plain<true>(from, to) : apply_plain<false>(from, to);
    } else {
      aim_and_apply<false>(from, to,
                           [&](std::size_t at, RowTable::Aim const& /*aim*/) { apply_any<false>(at); });
    }
    tidy();
  }
}

void Lane::expire_at(double clock) {
  expire(clock);
  // A rebuild reads all rows, so the deletions must have paid for that.
  if (stale_entries_ > kLeastStale + std::max<std::uint64_t>(expiries_.size() / 4 * 3, cover.owned / 4)) {
    expiries_.rebuild(store(), index_);
    stale_entries_ = 0;
  }
  tidy();
}

// The processor overlaps the cache misses of only as many halves as fit its window of instructions. So the
// usual ones take a short cut, and leave the others to apply_any().
template <bool Detailed, class Apply>
inline void Lane::aim_and_apply(std::size_t from, std::size_t to, Apply const& apply) {
  StagedHalf const* const halves = staged.halves.data();
  std::size_t const count = staged.count;
  std::array const tables{&rows(Side::out), &rows(Side::in)};
  std::array const logs{rules_.log, rules_.revisions};
  bool const has_log = logs[0] != nullptr || logs[1] != nullptr;
  auto const aim_at_row = [&](std::size_t at) __attribute__((always_inline)) {
    aims_[at % kAims].at_row(*tables[static_cast<int>(halves[at].side)], halves[at].row);
    if (!has_log) return;
    for (ChangeLog const* const log : logs) {
      if (log != nullptr) log->prefetch(halves[at].row);
    }
  };
  auto const aim_at_homes = [&](std::size_t at) __attribute__((always_inline)) {
    aims_[at % kAims].at_homes(halves[at].neighbour, Detailed);
  };
  if (std::exchange(staged.aimed_for, to) != from) {
    for (std::size_t at = from; at < std::min(count, from + kHeadersAhead); ++at) aim_at_row(at);
    for (std::size_t at = from; at < std::min(count, from + kBucketsAhead); ++at) aim_at_homes(at);
  }
  for (std::size_t at = from; at < to; ++at) {
    if (at + kHeadersAhead < count) aim_at_row(at + kHeadersAhead);
    if (at + kBucketsAhead < count) aim_at_homes(at + kBucketsAhead);
    apply(at, aims_[at % kAims]);
  }
}

template <bool Logs>
void Lane::apply_plain(std::size_t from, std::size_t to) {
  using Kind = StagedHalf::Kind;
  StagedHalf const* const halves = staged.halves.data();
  std::array<std::uint64_t, 4> edges{};  // by whether they were there, and whether they are
  Cover named = cover;
  aim_and_apply<false>(
      from, to, [&](std::size_t at, RowTable::Aim const& aim) __attribute__((always_inline)) {
        StagedHalf const& half = halves[at];
        bool const comes = half.kind == Kind::insert;
        auto const note = [&](bool was_live) {
          edges[2 * was_live + comes] += half.primary;
          if (Logs && was_live != comes)
            rules_.log->append({half.row, half.neighbour, half.side, half.primary, comes}, rules_.batch,
                               index_);
        };
        if ((comes | (half.kind == Kind::remove)) &&
            aim.set(slot_for(half.neighbour, half.primary) | (comes ? 0 : kDead), note)) [[likely]] {
          named = covering(named, half);
        } else {
          apply_any<false>(at);
        }
      });
  cover = {std::max(cover.owned, named.owned), std::max(cover.ghosts, named.ghosts)};
  auto const [absent, inserted, deleted, repeated] = edges;
  totals.edges += inserted - deleted;
  totals.counts = totals.counts +
                  Counts{.inserted = inserted, .deleted = deleted, .repeated = repeated, .absent = absent};
}

// In a log of flows, most lines only give an edge a later time.
void Lane::apply_timed(std::size_t from, std::size_t to) {
  using Kind = StagedHalf::Kind;
  bool const refreshes = rules_.window && rules_.refresh_quietly();
  aim_and_apply<true>(
      from, to, [&](std::size_t at, RowTable::Aim const& aim) __attribute__((always_inline)) {
        StagedHalf const& half = staged.halves[at];
        auto const [weight, time, clock] = staged.details[at];
        if (refreshes && half.kind <= Kind::event && weight == 1 && time > window_.horizon(clock)) {
          catch_up<true>(half, clock);
          if (aim.refresh(half.neighbour, time)) {
            totals.counts.repeated += half.primary;
            totals.has_repeated_event |= half.kind == Kind::event;
            return;
          }
        }
        if (rules_.repeats != nullptr && at + kHeadersAhead < staged.count) {
          prefetch_insertions(store(), [&](std::size_t step) -> StagedHalf const& {
            return staged.halves[at + step * kStepAhead];
          });
        }
        apply_any<true>(at);
      });
}

// Brings the lane to the moment before a half, which it may do twice.
template <bool Detailed>
inline void Lane::catch_up(StagedHalf const& half, double clock) {
  if (rules_.followed.positions) {
    now_.position = rules_.base + half.offset;
    if (rises_passed_ < rules_.rises.size() && rules_.rises[rises_passed_].position <= now_.position)
      come_to(now_.position);
  }
  if (Detailed && rules_.window && expiries_.has_due(window_.horizon(clock))) expire(clock);
}

template <bool Detailed>
void Lane::apply_any(std::size_t at) {
  using Kind = StagedHalf::Kind;
  StagedHalf const half = staged.halves[at];
  Detail const detail = Detailed ? staged.details[at] : Detail{};
  bool const follows_positions = rules_.followed.positions;
  catch_up<Detailed>(half, detail.clock);

  if (half.kind == Kind::remove || half.kind == Kind::remove_unknown) {
    auto const cursor = rows(half.side).seek(half.row, half.neighbour);
    bool const present = half.kind == Kind::remove && cursor.present();
    if (Detailed && present && cursor.time() != kNoTime) ++stale_entries_;
    if (present) remove(cursor, half.side);
    (present ? totals.counts.deleted : totals.counts.absent) += half.primary;
    return;
  }
  if (half.kind == Kind::tick) return void(++totals.counts.ticks);
  Cover const named = covering(cover, half);
  if (follows_positions && named.owned > cover.owned) log_births(named.owned);
  cover = named;
  if (half.kind <= Kind::event) {
    insert(half, detail);
    if (follows_positions)
      catch_up<Detailed>(half, detail.clock);  // an edge that had no time may have got one that is too old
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
  bool const is_late = needs_entry && detail.time <= window_.horizon(detail.clock);
  if (is_late) totals.counts.late += half.primary;
  bool const is_new = !cursor.present();
  if (is_new) {
    totals.counts.inserted += half.primary;
    if (is_late) {
      totals.counts.expired += half.primary;
      return;
    }
    totals.edges += half.primary;
    if (rules_.counts_connected && !store().has_edge_at(half.row)) ++totals.connected;
    if (rules_.log != nullptr)
      rules_.log->append({half.row, half.neighbour, half.side, half.primary, true}, rules_.batch, index_);
  } else {
    bool const is_event = half.kind == StagedHalf::Kind::event;
    totals.counts.repeated += half.primary;
    totals.has_repeated_event |= is_event;
    totals.has_replaced_weight |= !is_event && detail.weight != cursor.weight();
    if (rules_.repeats != nullptr || rules_.repeat != Repeat::last) return repeat(cursor, half, detail);
    needs_entry &= cursor.time() == kNoTime;
    values.first = values.time = later(detail.time, cursor.time());
  }
  tell_save_and_renumbering(cursor, slot, half.side);
  if (rules_.revisions != nullptr && (is_new || rules_.followed.weights || rules_.followed.times))
      [[unlikely]] {
    revise(cursor, slot, half.side, values);
  }
  table.put(cursor, slot, values);
  if (needs_entry) expiries_.push({values.time, half.row, half.neighbour, half.side});
  if (rules_.followed.insertions && is_new) [[unlikely]] {
    log_time(table.seek(half.row, half.neighbour), half.side, {TimeChange::Kind::came, detail.time});
  }
}

template <class Edit>
RepeatedHalf* Lane::change_insertions(RowTable::Cursor const& cursor, Side side, Edit const& edit) {
  auto const name = [&] {
    return Repeats::Half{store().names.name(cursor.v), store().names.name(neighbour_in(*cursor.place.slot)),
                         side};
  };
  return rules_.repeats->change(cursor.repeated(), name, edit);
}

// An insertion of a half that is there, where more counts than the last weight and the latest time. What the
// line's own time pushes out of the window is left out at once, or readers could see a weight that the edge
// had at no position.
void Lane::repeat(RowTable::Cursor const& cursor, StagedHalf const& half, Detail const& detail) {
  Repeat const how = rules_.repeat != Repeat::events        ? rules_.repeat
                     : half.kind == StagedHalf::Kind::event ? Repeat::sum
                                                            : Repeat::last;
  EdgeValues const held = cursor.values();
  double const latest = later(detail.time, held.time);
  EdgeValues values{combined(how, held.weight, detail.weight), latest, latest};
  bool const lists_weight = rules_.window && how != Repeat::last;
  bool const lists_time = rules_.kept == KeptTimes::all && detail.time != kNoTime;
  RepeatedHalf* repeated = cursor.repeated();
  if (lists_weight || lists_time || repeated != nullptr) {
    double const horizon = rules_.window ? window_.horizon(later(detail.time, detail.clock)) : kNoClock;
    bool const is_recent = detail.time > horizon;
    repeated = change_insertions(cursor, half.side, [&](Insertions& all) {
      if (how == Repeat::last) all.forget_weights();
      if (lists_weight) values.weight = held.weight;
      if (lists_weight && is_recent) all.add_weight(how, held, {detail.time, detail.weight});
      if (lists_time && (is_recent || held.time == kNoTime) && all.add_time(held, detail.time)) {
        log_time(cursor, half.side, {TimeChange::Kind::came, detail.time});
        if (held.time == kNoTime) log_time(cursor, half.side, {TimeChange::Kind::left, kNoTime});
      }
      drop_until(horizon, cursor, half.side, all, values);
      return !all.is_redundant(values);
    });
  }
  replace(cursor, half.side, values, repeated);
  if (!rules_.window || values.first >= held.first) return;
  expiries_.push({values.first, half.row, half.neighbour, half.side});
  stale_entries_ += static_cast<std::uint64_t>(held.time != kNoTime);
}

// Leaves out the insertions up to `horizon`, but for the latest, which leaves with its half.
void Lane::drop_until(double horizon, RowTable::Cursor const& cursor, Side side, Insertions& all,
                      EdgeValues& values) {
  for (; all.times().size() > 1 && all.times().front() <= horizon; all.drop_first_time())
    log_time(cursor, side, {TimeChange::Kind::left, all.times().front()});
  values.weight = all.weigh_after(rules_.repeat, horizon, values.weight);
  values.first = all.first(values.time);
}

// Gives a half that is there other values.
void Lane::replace(RowTable::Cursor const& cursor, Side side, EdgeValues const& values,
                   RepeatedHalf* repeated) {
  Slot const slot = *cursor.place.slot;
  tell_save_and_renumbering(cursor, slot, side);
  if (rules_.revisions != nullptr) revise(cursor, slot, side, values);
  rows(side).put(cursor, slot, values, repeated);
}

// Drops the lists of a half that is about to go, and logs that its times leave.
void Lane::forget_insertions(RowTable::Cursor const& cursor, Side side) {
  if (cursor.repeated() != nullptr) {
    change_insertions(cursor, side, [&](Insertions const& all) {
      for (double const time : all.times()) {
        if (time != cursor.time()) log_time(cursor, side, {TimeChange::Kind::left, time});
      }
      return false;
    });
  }
  log_time(cursor, side, {TimeChange::Kind::left, cursor.time()});
}

// Logs that a time comes or leaves, for a half that is there. A reader must not be able to see its lists
// changed before this.
void Lane::log_time(RowTable::Cursor const& cursor, Side side, TimeChange change) {
  if (!rules_.followed.insertions) return;
  Slot const slot = *cursor.place.slot;
  rules_.revisions->append({{cursor.v, neighbour_in(slot), side, (slot & kPrimary) != 0, false},
                            true,
                            instant(),
                            cursor.values(),
                            cursor.values(),
                            change},
                           index_);
}

// Logs a revision, before the half changes. Of a half that lasts, only what some reader follows is logged.
void Lane::revise(RowTable::Cursor const& cursor, Slot half, Side side,
                  std::optional<EdgeValues> const& after) {
  Revision const revision{{cursor.v, neighbour_in(half), side, (half & kPrimary) != 0, !cursor.present()},
                          cursor.present() && after,
                          instant(),
                          cursor.present() ? cursor.values() : EdgeValues{},
                          after.value_or(EdgeValues{})};
  bool const is_followed = (rules_.followed.weights && revision.before.weight != revision.after.weight) ||
                           (rules_.followed.times && revision.before.time != revision.after.time);
  if (!revision.lasts || is_followed) rules_.revisions->append(revision, index_);
}

void Lane::log_births(std::int32_t owned) {
  for (Owned const v : OwnedRange{cover.owned, owned}) {
    if (store().options.lanes.of(v) == index_)
      rules_.revisions->append(Revision{.half = {v, v, Side::out, false, true}, .at = now_}, index_);
  }
}

// Brings now_ to a position, before the change there is applied.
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
  tell_save_and_renumbering(cursor, slot, side);
  if (rules_.repeats != nullptr) [[unlikely]] {
    forget_insertions(cursor, side);
  }
  if (rules_.revisions != nullptr) [[unlikely]] {
    revise(cursor, slot, side, std::nullopt);
  }
  rows(side).erase(cursor.v, *cursor.place.slot);
  if (rules_.counts_connected && !store().has_edge_at(cursor.v)) --totals.connected;
}

// Both copy the store while it changes, and so must hear of a half before it does.
[[gnu::always_inline]] inline void Lane::tell_save_and_renumbering(RowTable::Cursor const& cursor, Slot half,
                                                                   Side side) {
  if (rules_.snapshot != nullptr && (half & kPrimary) != 0) [[unlikely]] {
    rules_.snapshot->note(cursor, neighbour_in(half), index_);
  }
  if (rules_.renumbering != nullptr) [[unlikely]] {
    rules_.renumbering->note(cursor.v, neighbour_in(half), side, index_);
  }
}

// Each half expires by the same rule on its own rank, so the two agree at the end of every batch.
void Lane::expire(double clock) {
  double const horizon = window_.horizon(clock);
  while (expiries_.has_due(horizon)) {
    Expiries::Entry const due = expiries_.pop(store());
    auto const cursor = rows(due.side).seek(due.row, due.neighbour);
    if (!cursor.present() || cursor.time() == kNoTime) {
      stale_entries_ -= static_cast<std::uint64_t>(stale_entries_ > 0);
    } else if (cursor.time() <= horizon) {
      totals.counts.expired += *cursor.place.slot & kPrimary;
      remove(cursor, due.side);
    } else {
      EdgeValues values = cursor.values();
      if (values.first <= horizon) {
        RepeatedHalf* const repeated = change_insertions(cursor, due.side, [&](Insertions& all) {
          drop_until(horizon, cursor, due.side, all, values);
          return !all.is_redundant(values);
        });
        replace(cursor, due.side, values, repeated);
      }
      expiries_.push({values.first, due.row, due.neighbour, due.side});
    }
  }
}

void Lane::expire_after(double horizon) {
  expiries_.rebuild(store(), index_);
  for (Expiries all = std::exchange(expiries_, {}); all.size() > 0;) {
    Expiries::Entry const entry = all.pop(store());
    auto const cursor = rows(entry.side).seek(entry.row, entry.neighbour);
    if (cursor.time() <= horizon) {
      expiries_.push(entry);
      continue;
    }
    totals.counts.expired += *cursor.place.slot & kPrimary;
    remove(cursor, entry.side);
  }
}

void Lane::take_expiries(Expiries& expiries) {
  std::swap(expiries_, expiries);
  stale_entries_ = 0;
}

void Lane::tidy() {
  store().out_rows.tidy(index_);
  store().in_rows.tidy(index_);
  if (store().options.lanes.count == 1) store().epochs.collect();
}

}  // namespace freshet
