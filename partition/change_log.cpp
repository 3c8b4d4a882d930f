#include "partition/change_log.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace freshet {

namespace {

constexpr std::uint64_t kLargestClaim = 64;
constexpr std::uint64_t kEntriesForBlank = 8;  // at least

}  // namespace

ChangeLog::ChangeLog(std::uint64_t limit, Holds holds, int lanes)
    : limit_(lanes > 1 ? limit + limit / kEntriesForBlank : limit),
      details_(static_cast<std::size_t>(holds)),
      chunk_bytes_(kChunk * (sizeof(Entry) + details_ * sizeof(double))),
      ring_mask_(std::bit_ceil(std::max(limit_, kMostHeld) / kChunk + 4) - 1),
      ring_((ring_mask_ + 1) * sizeof(void*)),
      claims_(lanes > 1 ? lanes : 0) {}

void ChangeLog::renew(Claim& claim) {
  std::lock_guard const lock(among_lanes_);
  Sequence const entries = std::min({1 + claim.in_step / kEntriesForBlank, kLargestClaim,
                                     kChunk - end_.load(std::memory_order_relaxed) % kChunk});
  claim.next = extend(entries);
  claim.chunk = in_use_.back();
  claim.end = claim.next + entries;
  claim.in_step += entries;
}

void ChangeLog::settle(Position batch) {
  for (Claim& claim : claims_) {
    for (; claim.next < claim.end; ++claim.next) {
      Entry& blank = claim.chunk[claim.next % kChunk];
      blank.ends.store(0, std::memory_order_release);
      blank.stamp.store(number(batch) << kFlagBits, std::memory_order_release);
    }
    claim.in_step = 0;
  }
  // Pairs with a reader's load, before it moves on.
  settled_.store(end_.load(std::memory_order_relaxed), std::memory_order_release);
}

void ChangeLog::admit(int reader, bool holds) {
  readers_ = std::max(readers_, reader + 1);
  consumed_.reserve(readers_);
  holds_.reserve(readers_);
  holds_[reader] = holds;
  consumed_[reader].store(end_.load(std::memory_order_relaxed), std::memory_order_relaxed);
}

// One that is ending may yet be dismissed from any later log, so its place stays.
void ChangeLog::admit_those_of(ChangeLog const& other) {
  readers_ = std::max(readers_, other.readers_);
  consumed_.reserve(readers_);
  holds_.reserve(readers_);
  for (int reader = 0; reader < other.readers_; ++reader) {
    if (other.consumed_[reader].load(std::memory_order_relaxed) != kNoReader)
      admit(reader, other.holds_[reader]);
  }
}

void ChangeLog::store_details(std::atomic<double>* stored, Revision const& revision) const {
  auto const& [half, lasts, at, before, after, time_change] = revision;
  std::array const all{before.weight, before.time, after.weight, after.time, at.clock, time_change.time};
  for (std::size_t i = 0; i < details_; ++i) stored[i].store(all[i], std::memory_order_release);
}

void ChangeLog::read(Sequence sequence, LoggedValues& change) const {
  change = {entry(sequence).half()};
  if (details_ == 0) return;
  std::atomic<double> const* const stored =
      details_in(chunk(sequence).load(std::memory_order_acquire), sequence);
  change.before = {stored[0].load(std::memory_order_acquire), stored[1].load(std::memory_order_acquire)};
}

void ChangeLog::read(Sequence sequence, Revision& revision) const {
  std::array<double, static_cast<std::size_t>(Holds::revisions)> all{};
  std::atomic<double> const* const stored =
      details_in(chunk(sequence).load(std::memory_order_acquire), sequence);
  for (std::size_t i = 0; i < details_; ++i) all[i] = stored[i].load(std::memory_order_acquire);
  Entry const& logged = entry(sequence);
  std::uint64_t const flags = logged.stamp.load(std::memory_order_acquire);
  revision = {logged.half(),
              (flags & kLasts) != 0,
              {logged.batch(), all[4]},
              {all[0], all[1]},
              {all[2], all[3]},
              {static_cast<TimeChange::Kind>(flags >> kTimeChangeShift & 3), all[5]}};
}

// A lane may yet write there, however far the others have gone on.
ChangeLog::Sequence ChangeLog::oldest_claim() const {
  Sequence oldest = end_.load(std::memory_order_relaxed);
  for (Claim const& claim : claims_) {
    if (claim.in_step > 0) oldest = std::min(oldest, claim.end - 1);
  }
  return oldest;
}

void ChangeLog::open_chunk(Sequence sequence) {
  Sequence needed = sequence;
  // Acquire pairs with a reader's release as it moves on: its reads of those entries are over.
  for (int reader = 0; reader < readers_; ++reader) {
    if (Sequence const next = consumed_[reader].load(std::memory_order_acquire); next != kNoReader)
      needed = std::min(needed, std::max(next, sequence - std::min(sequence, limit_for(reader))));
  }
  if (!claims_.empty()) needed = std::min(needed, oldest_claim());
  for (; oldest_ + kChunk <= needed; oldest_ += kChunk) {
    free_.push_back(in_use_.front());
    in_use_.pop_front();
  }
  if (free_.empty()) free_.push_back(cut_chunk());
  in_use_.push_back(free_.back());
  free_.pop_back();
  chunk(sequence).store(in_use_.back(), std::memory_order_release);
}

// A long log lies on huge pages, since a row's chain jumps all over it.
ChangeLog::Entry* ChangeLog::cut_chunk() {
  if (slabs_.empty() || (chunks_cut_ + 1) * chunk_bytes_ > slabs_.back().bytes()) {
    slabs_.emplace_back(bytes_held() < kHugePage ? chunk_bytes_ : kHugePage);
    chunks_cut_ = 0;
  }
  return reinterpret_cast<Entry*>(slabs_.back().as<char>() + chunk_bytes_ * chunks_cut_++);
}

template <class Item>
bool ChangeLog::Reader::consume_until(Position position, std::vector<Item>& out) {
  if (!on_log()) return false;
  Sequence const end = log_.settled_.load(std::memory_order_acquire);
  [[maybe_unused]] std::ptrdiff_t const before = std::ssize(out);
  Sequence sequence = next();
  out.reserve(out.size() + (end - sequence));
  for (; sequence < end && log_.entry(sequence).batch() <= position; ++sequence) {
    if (!log_.entry(sequence).is_blank()) log_.read(sequence, out.emplace_back());
  }
  if (!on_log()) return false;
  if constexpr (std::is_same_v<Item, Revision>) {
    auto const order = [](Revision const& revision) {
      return std::pair(revision.at.position, !revision.is_birth());
    };
    if (!log_.claims_.empty()) std::ranges::stable_sort(out.begin() + before, out.end(), {}, order);
  }
  next_.store(sequence, std::memory_order_release);
  return true;
}

bool ChangeLog::Reader::skip_until(Position position) {
  // Bisects for the first entry of a later batch. An overwritten entry is older than any that is kept.
  Sequence low = next();
  Sequence high = log_.settled_.load(std::memory_order_acquire);
  bool proven = true;  // that the entry before `low` is not of a later batch
  while (low < high) {
    Sequence const middle = low + (high - low) / 2;
    bool const later = log_.entry(middle).batch() > position;
    bool const intact = kept(middle);
    if (intact && later) {
      high = middle;
    } else {
      low = middle + 1;
      proven = intact;
    }
  }
  if (proven) next_.store(low, std::memory_order_release);
  return proven && on_log();
}

template <class Item>
bool ChangeLog::Reader::unconsumed(Owned row, std::vector<Item>& out, Sequence* newest) const {
  Sequence sequence = log_.newest_[row.index].load(std::memory_order_acquire);
  Sequence const oldest = newest == nullptr ? next() : std::max(next(), std::exchange(*newest, sequence) + 1);
  while (sequence >= oldest) {
    log_.read(sequence, out.emplace_back());
    Sequence const previous = log_.entry(sequence).previous.load(std::memory_order_acquire);
    if (previous >= sequence) return false;
    sequence = previous;
  }
  return on_log();
}

template bool ChangeLog::Reader::consume_until(Position, std::vector<LoggedHalf>&);
template bool ChangeLog::Reader::consume_until(Position, std::vector<Revision>&);
template bool ChangeLog::Reader::unconsumed(Owned, std::vector<LoggedHalf>&, Sequence*) const;
template bool ChangeLog::Reader::unconsumed(Owned, std::vector<LoggedValues>&, Sequence*) const;
template bool ChangeLog::Reader::unconsumed(Owned, std::vector<Revision>&, Sequence*) const;

}  // namespace freshet
