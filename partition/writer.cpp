#include "partition/writer.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "partition/generations.hpp"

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
  bool const detailed = !details_.empty() || !block.weights.empty() || window_;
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
                              block.times.empty() || !window_ ? kNoTime : block.times[i],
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

void Writer::begin(Position end) {
  batch_ = end;
  store_->progress.begin(end);
}

void Writer::apply_until(Position position) {
  std::size_t end = next_;
  while (end < staged_ && base_ + halves_[end].offset <= position) ++end;
  apply_halves(end);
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
  store_->progress.finish(batch_, cover_);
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
  cover_.owned = std::max({cover_.owned, half.row.index + 1, half.neighbour.index + 1});
  cover_.ghosts = std::max(cover_.ghosts, -half.neighbour.index);
  if (half.kind == Kind::insert) {
    insert(half, detail);
  } else if (half.kind == Kind::loop) {
    ++counts_.loops;
  }
}

[[gnu::always_inline]] inline void Writer::insert(Half const& half, Detail const& detail) {
  RowTable& table = rows(half.side);
  auto const cursor = table.seek(half.row, half.neighbour);
  Slot const slot = slot_for(half.neighbour, half.primary);
  double time = detail.time;
  bool needs_entry = time != kNoTime;
  if (cursor.present()) {
    counts_.repeated += half.primary;
    needs_entry &= cursor.time() == kNoTime;
    time = later(time, cursor.time());
  } else {
    counts_.inserted += half.primary;
    if (needs_entry && time <= detail.clock - *window_) {
      counts_.expired += half.primary;
      return;
    }
    edges_ += half.primary;
    if (counts_connected_ && !store_->has_edge_at(half.row)) ++connected_;
    if (log_ != nullptr) log_->append({half.row, half.neighbour, half.side, half.primary, true}, batch_);
  }
  tell_copies(cursor, slot, half.side);
  table.put(cursor, slot, detail.weight, time);
  if (needs_entry) expiries_.push({time, half.row, half.neighbour, half.side});
}

[[gnu::always_inline]] inline void Writer::remove(RowTable::Cursor const& cursor, Side side) {
  Slot const slot = *cursor.place.slot;
  bool const primary = (slot & kPrimary) != 0;
  edges_ -= primary;
  if (log_ != nullptr) log_->append({cursor.v, neighbour_in(slot), side, primary, false}, batch_);
  tell_copies(cursor, slot, side);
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
}

void Writer::expire_after(double horizon) {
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

void Writer::admit_reader(int reader) {
  log_ = &store_->start_log();
  log_->admit(reader);
}

void Writer::end_log() {
  log_ = nullptr;
  store_->log.reset();
}

bool Writer::renumber(std::int64_t halves) {
  if (!renumbering_) {
    renumbering_ = std::make_unique<Renumbering>(
        *store_, static_cast<double>(connected_) / std::max(cover_.owned, 1), expiries_.size());
  }
  return renumbering_->advance(halves);
}

void Writer::move_on(Generations& generations) {
  std::unique_ptr<Renumbering> const done = std::move(renumbering_);
  Store& next = *done->next;
  cover_ = next.names.size();
  renumber_staged(*done);
  next.names.index_appended();
  next.reserve_rows();
  next.weighted.store(store_->weighted.load(std::memory_order_relaxed), std::memory_order_relaxed);
  next.progress.begin(batch_);
  next.progress.finish(batch_, cover_);

  generations.replace(std::move(done->next));
  store_ = &next;
  log_ = next.log ? &*next.log : nullptr;
  snapshot_ = nullptr;  // its store no longer changes
  expiries_ = std::move(done->next_expiries);
  deleted_with_time_ = 0;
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
