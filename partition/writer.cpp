#include "partition/writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "partition/generations.hpp"
#include "partition/repeats.hpp"

namespace freshet {
namespace {

// How many changes or halves ahead each cache line is asked for.
constexpr std::size_t kNamesAhead = 16;
constexpr std::size_t kHeadersAhead = 48;
constexpr std::size_t kBucketsAhead = 24;
constexpr std::size_t kTidyEvery = 256;
constexpr std::uint64_t kLeastStale = 4096;  // entries of the queue of expiries

// Picks an undirected edge's primary half by the names alone, evenly over the ranks.
bool leads(Name a, std::uint64_t hash_a, Name b, std::uint64_t hash_b) {
  if (hash_a == hash_b) return a.text < b.text;
  return (hash_a < hash_b) != ((hash_a ^ hash_b) % 2 == 1);
}

double later(double a, double b) { return a == kNoTime ? b : b == kNoTime ? a : std::max(a, b); }

}  // namespace

Writer::Writer(Store& store, std::optional<double> window)
    : store_(&store),
      window_(window),
      counts_connected_(window || store.options.drop_isolated),
      kept_(window ? KeptTimes::latest : KeptTimes::none),
      repeat_(store.options.repeat) {
  if (window && repeat_ != Repeat::last) store.repeats = std::make_shared<Repeats>(repeat_);
  repeats_ = store.repeats.get();
  if (repeat_ == Repeat::sum) store.weighted.store(true, std::memory_order_relaxed);
}

void Writer::load(ChangeBlock const& block) {
  stage(block, Position{});
  apply_halves(staged_);
}

void Writer::finish_loading(Position position, double clock, Counts const& counts) {
  begin(position);
  finish(clock);
  counts_ = counts;
  for (int reader = 0; reader < store_->options.trackers; ++reader) admit_reader(reader);
}

void Writer::stage(ChangeBlock const& block, Position base) {
  if (next_ == staged_) {
    details_.clear();
    next_ = staged_ = 0;
    base_ = base;
  }
  bool const detailed = !details_.empty() || !block.weights.empty() || window_ ||
                        (kept_ != KeptTimes::none && !block.times.empty());
  if (detailed) details_.resize(staged_, Detail{});
  if (!block.weights.empty()) store_->weighted.store(true, std::memory_order_relaxed);

  halves_.resize(std::max(halves_.size(), staged_ + 2 * block.changes.size()));
  auto const offset = static_cast<std::uint32_t>(base - base_) + 1;
  block.texts.bytes.empty() ? stage_changes<false>(block, offset, detailed)
                            : stage_changes<true>(block, offset, detailed);
  store_->reserve_rows();
}

template <bool WithTexts>
void Writer::stage_changes(ChangeBlock const& block, std::uint32_t offset, bool detailed) {
  auto const unpack = [&](PackedName name) {
    return WithTexts ? block.texts.unpack(name) : Name{name.word, {}};
  };
  std::span<Change const> const changes = block.changes;
  std::array<Hashes, kNamesAhead> coming{};
  auto const fetch = [&](std::size_t i) {
    if (i >= changes.size()) return;
    Hashes const hashes{unpack(changes[i].source).hash(), unpack(changes[i].target).hash()};
    store_->names.prefetch(hashes.source);
    store_->names.prefetch(hashes.target);
    coming[i % kNamesAhead] = hashes;
  };
  for (std::size_t i = 0; i < kNamesAhead; ++i) fetch(i);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    Hashes const hashes = coming[i % kNamesAhead];
    fetch(i + kNamesAhead);
    Change const& change = changes[i];
    stage_change(change.op, unpack(change.source), unpack(change.target), hashes, offset + change.index);
    if (!detailed) continue;
    details_.resize(staged_, {block.weights.empty() ? 1 : block.weights[i],
                              block.times.empty() || kept_ == KeptTimes::none ? kNoTime : block.times[i],
                              block.clocks.empty() ? kNoClock : block.clocks[i]});
  }
}

[[gnu::always_inline]] inline void Writer::stage_change(Op op, Name source, Name target, Hashes hashes,
                                                        std::uint32_t offset) {
  StoreOptions const& options = store_->options;
  NameTable& names = store_->names;
  auto const [source_hash, target_hash] = hashes;
  bool const has_source = owner_of(source_hash, options.ranks) == options.rank;
  bool const has_target = owner_of(target_hash, options.ranks) == options.rank;
  bool const forward = options.directed || leads(source, source_hash, target, target_hash);

  Vertex u{};
  Vertex v{};
  Kind kind = Kind::insert;
  if (op == Op::remove) {
    auto const known_source = names.find(source, source_hash);
    auto const known_target = names.find(target, target_hash);
    kind = known_source && known_target ? Kind::remove : Kind::remove_unknown;
    if (kind == Kind::remove) u = *known_source, v = *known_target;
  } else if (op != Op::tick) {
    u = names.find_or_add(source, source_hash, has_source);
    v = names.find_or_add(target, target_hash, has_target);
  }
  if (source == target) [[unlikely]] {
    kind = op == Op::remove   ? Kind::remove_unknown
           : op == Op::insert ? Kind::loop
           : op == Op::tick   ? Kind::tick
                              : Kind::vertex;
    halves_[staged_++] = {u.owned(), u, offset, kind, Side::out, true};
    return;
  }

  // Writes both halves and keeps those that belong here, since a branch on ownership is a coin toss.
  halves_[staged_] = {u.owned(), v, offset, kind, Side::out, forward};
  staged_ += has_source;
  halves_[staged_] = {v.owned(), u, offset, kind, options.directed ? Side::in : Side::out, !forward};
  staged_ += has_target;
}

void Writer::stage_rises(std::vector<Instant> rises) {
  rises_ = std::move(rises);
  rises_passed_ = 0;
}

void Writer::begin(Position end) {
  batch_ = end;
  if (!followed_.positions) now_ = {end};
  store_->progress.begin(end);
}

void Writer::apply_until(Position position) {
  std::size_t end = next_;
  while (end < staged_ && base_ + halves_[end].offset <= position) ++end;
  apply_halves(end);
  if (followed_.positions) pass_rises(position);
}

bool Writer::apply_one_half() {
  if (next_ == staged_) return false;
  apply_halves(next_ + 1);
  return true;
}

void Writer::finish(double clock) {
  if (window_) {
    expire(clock);
    // A rebuild reads all rows, so the deletions must have paid for that.
    if (deleted_with_time_ >
        kLeastStale + std::max<std::uint64_t>(expiries_.size() / 4 * 3, cover_.owned / 4)) {
      expiries_.rebuild(*store_);
      deleted_with_time_ = 0;
    }
    tidy();
  }
  store_->progress.finish(batch_, cover_, clock);
}

void Writer::apply_halves(std::size_t end) {
  while (next_ < end) {
    std::size_t const from = next_;
    next_ = std::min(end, from + kTidyEvery);
    if (details_.empty()) {
      for (std::size_t at = from, to = next_; at < to; ++at) apply<false>(at);
    } else {
      for (std::size_t at = from, to = next_; at < to; ++at) apply<true>(at);
    }
    tidy();
  }
}

template <bool Detailed>
inline void Writer::apply(std::size_t at) {
  if (at + kHeadersAhead < staged_) {
    Half const& far = halves_[at + kHeadersAhead];
    rows(far.side).prefetch_header(far.row);
    if (log_ != nullptr) log_->prefetch(far.row);
    Half const& near = halves_[at + kBucketsAhead];
    rows(near.side).prefetch_bucket(near.row, near.neighbour);
  }
  Half const half = halves_[at];
  Detail const detail = Detailed ? details_[at] : Detail{};
  if (followed_.positions) [[unlikely]] {
    come_to(base_ + half.offset);
  }
  if (Detailed && window_) expire(detail.clock);

  if (half.kind == Kind::remove || half.kind == Kind::remove_unknown) {
    auto const cursor = rows(half.side).seek(half.row, half.neighbour);
    bool const present = half.kind == Kind::remove && cursor.present();
    if (Detailed && present && cursor.time() != kNoTime) ++deleted_with_time_;
    if (present) remove(cursor, half.side);
    (present ? counts_.deleted : counts_.absent) += half.primary;
    return;
  }
  if (half.kind == Kind::tick) return void(++counts_.ticks);
  std::int32_t const owned = std::max({cover_.owned, half.row.index + 1, half.neighbour.index + 1});
  if (followed_.positions) [[unlikely]] {
    log_births(owned);
  }
  cover_.owned = owned;
  cover_.ghosts = std::max(cover_.ghosts, -half.neighbour.index);
  if (half.kind == Kind::insert) {
    insert(half, detail);
    // An edge that had no time may have got one that is too old.
    if (Detailed && followed_.positions && window_) expire(detail.clock);
  } else if (half.kind == Kind::loop) {
    ++counts_.loops;
  }
}

[[gnu::always_inline]] inline void Writer::insert(Half const& half, Detail const& detail) {
  RowTable& table = rows(half.side);
  auto const cursor = table.seek(half.row, half.neighbour);
  Slot const slot = slot_for(half.neighbour, half.primary);
  EdgeValues values{detail.weight, detail.time, detail.time};
  bool needs_entry = detail.time != kNoTime && window_;
  if (cursor.present()) {
    counts_.repeated += half.primary;
    needs_entry &= cursor.time() == kNoTime;
    values.time = later(detail.time, cursor.time());
    values.first = kept_ == KeptTimes::spans ? std::min(detail.time, cursor.values().first) : values.time;
    has_replaced_weight_ |= detail.weight != cursor.weight();
    if (repeat_ != Repeat::last) values.weight = repeated_weight(cursor, half, detail);
  } else {
    counts_.inserted += half.primary;
    if (needs_entry && detail.time <= detail.clock - *window_) {
      counts_.expired += half.primary;
      return;
    }
    edges_ += half.primary;
    if (counts_connected_ && !store_->has_edge_at(half.row)) ++connected_;
    if (log_ != nullptr) log_->append({half.row, half.neighbour, half.side, half.primary, true}, batch_);
  }
  tell_copies(cursor, slot, half.side);
  if (revisions_ != nullptr) [[unlikely]] {
    revise(cursor, slot, half.side, values);
  }
  table.put(cursor, slot, values);
  if (needs_entry) expiries_.push({values.time, half.row, half.neighbour, half.side});
}

// What the line's own time pushes out of the window is left out at once, or readers could see a weight that
// the edge had at no position.
double Writer::repeated_weight(RowTable::Cursor const& cursor, Half const& half, Detail const& detail) {
  double weight = combined(repeat_, cursor.weight(), detail.weight);
  if (repeats_ != nullptr) {
    double const clock = detail.time == kNoTime ? detail.clock : std::max(detail.clock, detail.time);
    weight = repeats_->add({store_->names.name(half.row), store_->names.name(half.neighbour), half.side},
                           cursor.values(), detail.weight, detail.time, clock - window_.value());
  }
  check_weight(weight, half.row, half.neighbour);
  return weight;
}

void Writer::check_weight(double weight, Vertex row, Vertex neighbour) const {
  if (std::isfinite(weight)) return;
  throw Error(fmt::format("the weights of the edge between {} and {} add up to more than {:.2g}",
                          store_->names.name(row).spelling(), store_->names.name(neighbour).spelling(),
                          std::numeric_limits<double>::max()));
}

// Before the half changes. Of a half that lasts, only what some reader follows is logged.
void Writer::revise(RowTable::Cursor const& cursor, Slot half, Side side,
                    std::optional<EdgeValues> const& after) {
  Revision const revision{{cursor.v, neighbour_in(half), side, (half & kPrimary) != 0, !cursor.present()},
                          cursor.present() && after,
                          now_,
                          cursor.present() ? cursor.values() : EdgeValues{},
                          after.value_or(EdgeValues{})};
  bool const is_followed = (followed_.weights && revision.before.weight != revision.after.weight) ||
                           (followed_.times && revision.before.time != revision.after.time) ||
                           (followed_.spans && revision.before.first != revision.after.first);
  if (!revision.lasts || is_followed) revisions_->append(revision);
}

void Writer::log_births(std::int32_t owned) {
  for (Owned const v : OwnedRange{cover_.owned, owned})
    revisions_->append(Revision{.half = {v, v, Side::out, false, true}, .at = now_});
}

// Before the change at that position.
void Writer::come_to(Position position) {
  pass_rises(Position{number(position) - 1});
  now_.position = position;
  if (rises_passed_ < rises_.size() && rises_[rises_passed_].position == position)
    now_ = rises_[rises_passed_];
}

// What expires has the position of the line that moved the clock, which may never come to this rank.
void Writer::pass_rises(Position position) {
  for (; rises_passed_ < rises_.size() && rises_[rises_passed_].position <= position; ++rises_passed_) {
    now_ = rises_[rises_passed_];
    if (window_) expire(now_.clock);
  }
}

[[gnu::always_inline]] inline void Writer::remove(RowTable::Cursor const& cursor, Side side) {
  Slot const slot = *cursor.place.slot;
  bool const primary = (slot & kPrimary) != 0;
  edges_ -= primary;
  if (log_ != nullptr) log_->append({cursor.v, neighbour_in(slot), side, primary, false}, batch_);
  tell_copies(cursor, slot, side);
  if (revisions_ != nullptr) [[unlikely]] {
    revise(cursor, slot, side, std::nullopt);
  }
  if (repeats_ != nullptr && !repeats_->is_empty()) [[unlikely]] {
    repeats_->forget({store_->names.name(cursor.v), store_->names.name(neighbour_in(slot)), side});
  }
  rows(side).erase(cursor.v, *cursor.place.slot);
  if (counts_connected_ && !store_->has_edge_at(cursor.v)) --connected_;
}

// Before the half changes.
[[gnu::always_inline]] inline void Writer::tell_copies(RowTable::Cursor const& cursor, Slot half, Side side) {
  if (snapshot_ != nullptr && (half & kPrimary) != 0) [[unlikely]] {
    snapshot_->note(cursor, neighbour_in(half));
  }
  if (renumbering_) [[unlikely]] {
    renumbering_->note(cursor.v, neighbour_in(half), side);
  }
}

// Each half expires by the same rule on its own rank, so the two agree at the end of every batch.
void Writer::expire(double clock) {
  while (expiries_.has_due(clock - *window_)) {
    Expiries::Entry const due = expiries_.pop();
    auto const cursor = rows(due.side).seek(due.row, due.neighbour);
    if (!cursor.present() || cursor.time() == kNoTime) {
      deleted_with_time_ -= static_cast<std::uint64_t>(deleted_with_time_ > 0);
    } else if (cursor.time() > clock - *window_) {
      expiries_.push({cursor.time(), due.row, due.neighbour, due.side});
    } else {
      counts_.expired += *cursor.place.slot & kPrimary;
      remove(cursor, due.side);
    }
  }
  if (repeats_ != nullptr) expire_repeats(clock - *window_);
}

void Writer::expire_repeats(double horizon) {
  repeats_->expire(horizon, [&](Repeats::Half const& half, double weight) {
    auto const find = [&](Name name) { return store_->names.find(name, name.hash()).value(); };
    auto const cursor = rows(half.side()).seek(find(half.row()).owned(), find(half.neighbour()));
    Slot const slot = *cursor.place.slot;
    check_weight(weight, cursor.v, neighbour_in(slot));
    EdgeValues values = cursor.values();
    values.weight = weight;
    tell_copies(cursor, slot, half.side());
    if (revisions_ != nullptr) revise(cursor, slot, half.side(), values);
    rows(half.side()).put(cursor, slot, values);
  });
}

void Writer::expire_after(double horizon) {
  store_->progress.finish(batch_, cover_, kNoClock);
  if (!window_) return;
  expiries_.rebuild(*store_);
  for (Expiries all = std::exchange(expiries_, {}); all.size() > 0;) {
    Expiries::Entry const entry = all.pop();
    if (entry.time <= horizon) {
      expiries_.push(entry);
      continue;
    }
    auto const cursor = rows(entry.side).seek(entry.row, entry.neighbour);
    counts_.expired += *cursor.place.slot & kPrimary;
    remove(cursor, entry.side);
  }
}

void Writer::admit_reader(int reader, Needs needs) {
  ChangeLog& log = store_->start_log(needs.revisions());
  (needs.revisions() ? revisions_ : log_) = &log;
  log.admit(reader);
  followed_ = followed_ + needs;
}

void Writer::end_log(bool with_revisions) {
  (with_revisions ? revisions_ : log_) = nullptr;
  if (with_revisions) followed_ = {};
  store_->log_for(with_revisions).reset();
}

void Writer::serve(Snapshot* snapshot) {
  snapshot_ = snapshot;
  if (repeats_ != nullptr) snapshot != nullptr ? repeats_->start_saving() : repeats_->end_saving();
}

bool Writer::renumber(std::int64_t halves) {
  if (!renumbering_) {
    renumbering_ =
        std::make_unique<Renumbering>(*store_, static_cast<double>(connected_) / std::max(cover_.owned, 1),
                                      window_ ? std::optional(expiries_.size()) : std::nullopt);
  }
  bool const is_done = renumbering_->advance(halves);
  if (window_) renumbering_->forget_until(store_->progress.latest().clock - *window_);
  return is_done;
}

std::shared_ptr<void> Writer::move_on(Generations& generations) {
  std::shared_ptr<Renumbering> done = std::move(renumbering_);
  Store& next = *done->next;
  cover_ = next.names.size();
  renumber_staged(*done);
  next.names.index_appended();
  next.reserve_rows();
  next.weighted.store(store_->weighted.load(std::memory_order_relaxed), std::memory_order_relaxed);
  next.progress.begin(batch_);
  next.origin = store_->progress.latest();
  next.progress.finish(batch_, cover_, next.origin.clock);
  next.repeats = store_->repeats;

  done->next = generations.replace(std::move(done->next));
  store_ = &next;
  log_ = next.log ? &*next.log : nullptr;
  revisions_ = next.revisions ? &*next.revisions : nullptr;
  snapshot_ = nullptr;  // its store no longer changes
  std::swap(expiries_, done->next_expiries);
  deleted_with_time_ = 0;
  return done;
}

// In stream order, so that the cover grows as if they had been staged in the new store.
void Writer::renumber_staged(Renumbering& renumbering) {
  for (Half& half : std::span(halves_).subspan(next_, staged_ - next_)) {
    bool const is_unknown =
        half.kind == Kind::remove && !(renumbering.find(half.row) && renumbering.find(half.neighbour));
    if (is_unknown) half.kind = Kind::remove_unknown;
    bool const has_ends = half.kind != Kind::remove_unknown && half.kind != Kind::tick;
    half.row = has_ends ? renumbering.keep(half.row).owned() : Owned{};
    half.neighbour = has_ends ? renumbering.keep(half.neighbour) : Vertex{};
  }
}

void Writer::tidy() {
  store_->out_rows.tidy();
  store_->in_rows.tidy();
  store_->epochs.collect();
}

}  // namespace freshet
