#include "partition/change_log.hpp"

#include <algorithm>
#include <bit>

namespace freshet {

ChangeLog::ChangeLog(std::uint64_t limit, Holds holds)
    : limit_(limit),
      chunk_bytes_(kChunk * (sizeof(Entry) + (holds == Holds::values_too ? sizeof(StoredValues) : 0))),
      ring_mask_(std::bit_ceil(limit / kChunk + 4) - 1),
      ring_((ring_mask_ + 1) * sizeof(void*)) {}

void ChangeLog::admit(int reader) {
  readers_ = std::max(readers_, reader + 1);
  consumed_.reserve(readers_);
  consumed_[reader].store(end_.load(std::memory_order_relaxed), std::memory_order_relaxed);
}

void ChangeLog::admit_those_of(ChangeLog const& other) {
  consumed_.reserve(other.readers_);
  for (int reader = 0; reader < other.readers_; ++reader) {
    if (other.consumed_[reader].load(std::memory_order_relaxed) != kNoReader) admit(reader);
  }
}

LoggedHalf ChangeLog::Entry::half() const {
  std::uint64_t const both = ends.load(std::memory_order_acquire);
  std::uint64_t const flags = stamp.load(std::memory_order_acquire);
  auto const slot = static_cast<Slot>(both >> 32);
  return {Owned{static_cast<std::int32_t>(both & 0xffffffff)}, neighbour_in(slot),
          static_cast<Side>(flags >> 1 & 1), (slot & kPrimary) != 0, (flags & 1) != 0};
}

void ChangeLog::open_chunk(Sequence sequence) {
  Sequence needed = sequence;
  // Acquire pairs with a reader's release as it moves on: its reads of those entries are over.
  for (int reader = 0; reader < readers_; ++reader) {
    if (Sequence const next = consumed_[reader].load(std::memory_order_acquire); next != kNoReader)
      needed = std::min(needed, next);
  }
  needed = std::max(needed, sequence - std::min(sequence, limit_));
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

bool ChangeLog::Reader::consume_until(Position position, std::vector<LoggedHalf>& out) {
  if (!on_log()) return false;
  Sequence const end = log_.end_.load(std::memory_order_acquire);
  Sequence sequence = next();
  for (; sequence < end && log_.entry(sequence).batch() <= position; ++sequence) {
    out.push_back(log_.entry(sequence).half());
  }
  if (!on_log()) return false;
  next_.store(sequence, std::memory_order_release);
  return true;
}

bool ChangeLog::Reader::skip_until(Position position) {
  // Bisects for the first entry of a later batch. An overwritten entry is older than any that is kept.
  Sequence low = next();
  Sequence high = log_.end_.load(std::memory_order_acquire);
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

bool ChangeLog::Reader::unconsumed(Owned row, std::vector<LoggedHalf>& out,
                                   std::vector<Values>* before) const {
  Sequence sequence = log_.newest_[row.index].load(std::memory_order_acquire);
  while (sequence >= next()) {
    Entry const& entry = log_.entry(sequence);
    out.push_back(entry.half());
    if (before != nullptr) {
      StoredValues const& values = log_.stored_values(sequence);
      before->push_back(
          {values.weight.load(std::memory_order_acquire), values.time.load(std::memory_order_acquire)});
    }
    Sequence const previous = entry.previous.load(std::memory_order_acquire);
    if (previous >= sequence) return false;
    sequence = previous;
  }
  return on_log();
}

}  // namespace freshet
