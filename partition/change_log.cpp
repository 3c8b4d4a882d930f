#include "partition/change_log.hpp"

#include <algorithm>
#include <bit>

namespace freshet {

ChangeLog::ChangeLog(std::uint64_t limit, int readers)
    : limit_(limit),
      ring_mask_(std::bit_ceil(limit / kChunk + 4) - 1),
      ring_((ring_mask_ + 1) * sizeof(void*)),
      consumed_(readers) {
  for (auto& next : consumed_) next.store(1, std::memory_order_relaxed);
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
  for (auto const& next : consumed_) needed = std::min(needed, next.load(std::memory_order_acquire));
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
  if (slabs_.empty() || (chunks_cut_ + 1) * kChunkBytes > slabs_.back().bytes()) {
    slabs_.emplace_back(bytes_held() < kHugePage ? kChunkBytes : kHugePage);
    chunks_cut_ = 0;
  }
  return slabs_.back().as<Entry>() + kChunk * chunks_cut_++;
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

bool ChangeLog::Reader::unconsumed(Owned row, std::vector<LoggedHalf>& out) const {
  Sequence sequence = log_.newest_[row.index].load(std::memory_order_acquire);
  while (sequence >= next()) {
    Entry const& entry = log_.entry(sequence);
    out.push_back(entry.half());
    Sequence const previous = entry.previous.load(std::memory_order_acquire);
    if (previous >= sequence) return false;
    sequence = previous;
  }
  return on_log();
}

}  // namespace freshet
