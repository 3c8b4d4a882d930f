#include "partition/writer.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace freshet {
namespace {

// How many changes or halves ahead each cache line is asked for.
constexpr std::size_t kNamesAhead = 16;
constexpr std::size_t kHeadersAhead = 48;
constexpr std::size_t kBucketsAhead = 24;
constexpr std::size_t kTidyEvery = 256;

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
  if (store_.log) log_ = &*store_.log;
}

void Writer::stage(ChangeBlock const& block, Position base) {
  if (next_ == staged_) {
    details_.clear();
    next_ = staged_ = 0;
    base_ = base;
  }
  bool const detailed = !details_.empty() || !block.weights.empty() || window_;
  if (detailed) details_.resize(staged_, Detail{});
  if (!block.weights.empty()) store_.weighted.store(true, std::memory_order_relaxed);

  halves_.resize(std::max(halves_.size(), staged_ + 2 * block.changes.size()));
  auto const offset = static_cast<std::uint32_t>(base - base_) + 1;
  block.texts.bytes.empty() ? stage_changes<false>(block, offset, detailed)
                            : stage_changes<true>(block, offset, detailed);

  // Row 0 is there even in an empty store, since halves that name no row prefetch it.
  std::int32_t const owned = std::max(1, store_.names.size().owned);
  store_.out_rows.reserve(owned);
  if (store_.options.directed) store_.in_rows.reserve(owned);
  if (store_.log) store_.log->reserve(owned);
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
    store_.names.prefetch(hashes.source);
    store_.names.prefetch(hashes.target);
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
  StoreOptions const& options = store_.options;
  NameTable& names = store_.names;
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
  } else {
    u = names.find_or_add(source, source_hash, has_source);
    v = names.find_or_add(target, target_hash, has_target);
  }
  if (source == target) [[unlikely]] {
    kind = op == Op::remove ? Kind::remove_unknown : op == Op::insert ? Kind::loop : Kind::vertex;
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
  store_.progress.begin(end);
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
    tidy();
  }
  store_.progress.finish(batch_, cover_);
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
    if (present) remove(cursor, half.side);
    (present ? counts_.deleted : counts_.absent) += half.primary;
    return;
  }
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
  bool newer = time != kNoTime;
  if (cursor.present()) {
    counts_.repeated += half.primary;
    time = later(time, cursor.time());
    newer = time != cursor.time();
  } else {
    counts_.inserted += half.primary;
    if (newer && time <= detail.clock - *window_) {
      counts_.expired += half.primary;
      return;
    }
    edges_ += half.primary;
    if (log_ != nullptr) log_->append({half.row, half.neighbour, half.side, half.primary, true}, batch_);
  }
  table.put(cursor, slot, detail.weight, time);
  if (newer) expiries_.push({time, half.row, slot, half.side});
}

[[gnu::always_inline]] inline void Writer::remove(RowTable::Cursor const& cursor, Side side) {
  Slot const slot = *cursor.place.slot;
  bool const primary = (slot & kPrimary) != 0;
  edges_ -= primary;
  if (log_ != nullptr) log_->append({cursor.v, neighbour_in(slot), side, primary, false}, batch_);
  rows(side).erase(cursor.v, *cursor.place.slot);
}

// Each half expires by the same rule on its own rank, so the two agree at the end of every batch.
void Writer::expire(double clock) {
  for (; !expiries_.empty() && expiries_.top().time <= clock - *window_; expiries_.pop()) {
    Expiry const& due = expiries_.top();
    auto const cursor = rows(due.side).seek(due.row, neighbour_in(due.half));
    if (!cursor.present() || cursor.time() != due.time) continue;
    counts_.expired += due.half & kPrimary;
    remove(cursor, due.side);
  }
}

void Writer::tidy() {
  store_.out_rows.tidy();
  store_.in_rows.tidy();
  store_.epochs.collect();
}

}  // namespace freshet
