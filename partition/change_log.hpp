// The recent changes to a rank's rows that had an effect, shared by all trackers. The papers call it Δ.
//
// It tells a tracker what changed since its last round, and, chained by row, lets it take back what
// changed after its position. The writer never waits here: it reuses the memory behind the slowest
// reader, and past the limit overtakes any that does not *hold* the log. Memory is never unmapped, so a
// reader that was overtaken reads wrong entries at worst, and it checks for that before it trusts any.
//
// Several lanes each claim a few entries at a time, and what is left of a claim after a step stays blank.
// So the entries are in order by batch and within each row, and readers sort revisions by position.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "base/prefetch.hpp"
#include "base/stable_array.hpp"
#include "partition/revision.hpp"
#include "partition/slot.hpp"

namespace freshet {

class ChangeLog {
 public:
  using Sequence = std::uint64_t;  // numbers the entries from 1
  class Reader;

  // What an entry holds besides its half. Each value is the number of doubles that this takes.
  enum class Holds : std::size_t { halves = 0, values_before = 2, revisions = 6 };

  // Keeps at most `limit` entries, and room for the blank ones among them, unless a reader holds more.
  ChangeLog(std::uint64_t limit, Holds holds, int lanes);

  // Stops keeping entries for the reader of that number. Any thread may call it.
  void dismiss(int reader) const { consumed_[reader].store(kNoReader, std::memory_order_release); }

  // ---- For the writer.

  // Between two batches: keeps what follows for the reader of that number, which can then be made. If it
  // `holds` the log, the caller must see to it that it does not fall far behind.
  void admit(int reader, bool holds = false);
  // The same for all readers that `other` has.
  void admit_those_of(ChangeLog const& other);

  void reserve(std::int32_t rows) { newest_.reserve(rows); }
  void prefetch(Owned row) const { prefetch_line(&newest_[row.index]); }
  // Logs a change, which must be done before the row is touched. `batch` is the end of the batch being
  // applied.
  [[gnu::always_inline]] void append(LoggedHalf half, Position batch, int lane) {
    append(half, batch, nullptr, lane);
  }
  void append(Revision const& revision, int lane) {
    append(revision.half, revision.at.position, &revision, lane);
  }
  // Call it after each step of that batch, while no lane runs. Once it is finished, readers may move on to
  // its end.
  void settle(Position batch);

  [[nodiscard]] std::uint64_t appended() const { return end_.load(std::memory_order_relaxed) - 1; }
  [[nodiscard]] std::size_t bytes_held() const { return (in_use_.size() + free_.size()) * chunk_bytes_; }

 private:
  struct Entry;
  // The entries that a lane has taken for itself.
  struct alignas(kCacheLine) Claim {
    Entry* chunk = nullptr;  // which the ring may have dropped, if the other lanes are far ahead
    Sequence next = 0;
    Sequence end = 0;
    Sequence in_step = 0;  // entries that the lane has claimed
  };

  // Lengthens the log by so many entries, which must lie within one chunk, and returns the first.
  Sequence extend(Sequence entries) {
    Sequence const sequence = end_.load(std::memory_order_relaxed);
    if (sequence % kChunk == 0 || sequence == 1) [[unlikely]] {
      open_chunk(sequence);
    }
    end_.store(sequence + entries, std::memory_order_release);
    return sequence;
  }
  Sequence take(Claim& claim) {
    if (claim.next == claim.end) renew(claim);
    return claim.next++;
  }
  void renew(Claim& claim);

  [[gnu::always_inline]] void append(LoggedHalf half, Position batch, Revision const* details, int lane) {
    Sequence const sequence = claims_.empty() ? extend(1) : take(claims_[lane]);
    // Releases, so that a reader that meets this entry in place of an old one also sees `end_`.
    Entry* const entries =
        claims_.empty() ? chunk(sequence).load(std::memory_order_relaxed) : claims_[lane].chunk;
    Entry& fresh = entries[sequence % kChunk];
    // A reader on another core may have had these lines last.
    prefetch_line(&fresh + kEntriesAhead);
    if (details != nullptr) prefetch_line(details_in(entries, sequence) + kEntriesAhead * details_);
    std::atomic<Sequence>& newest = newest_[half.row.index];
    fresh.previous.store(newest.load(std::memory_order_relaxed), std::memory_order_release);
    fresh.ends.store(std::uint64_t{slot_for(half.neighbour, half.primary)} << 32 | half.row.index,
                     std::memory_order_release);
    fresh.stamp.store(number(batch) << kFlagBits | (details != nullptr ? flags_of(*details) : 0) |
                          static_cast<unsigned>(half.side) << 1 | half.inserted,
                      std::memory_order_release);
    if (details != nullptr) store_details(details_in(entries, sequence), *details);
    newest.store(sequence, std::memory_order_release);  // pairs with Reader::unconsumed()
  }

  static constexpr std::size_t kEntriesAhead = 16;
  static constexpr int kFlagBits = 5;
  static constexpr std::uint64_t kLasts = 4;
  static constexpr int kTimeChangeShift = 3;
  static std::uint64_t flags_of(Revision const& revision) {
    return (revision.lasts ? kLasts : 0) | static_cast<std::uint64_t>(revision.time_change.kind)
                                               << kTimeChangeShift;
  }
  struct Entry {
    std::atomic<Sequence> previous;  // in the same row
    std::atomic<std::uint64_t> ends;
    std::atomic<std::uint64_t> stamp;

    [[nodiscard]] Position batch() const {
      return Position{stamp.load(std::memory_order_acquire) >> kFlagBits};
    }
    [[nodiscard]] bool is_blank() const { return ends.load(std::memory_order_acquire) == 0; }
    [[nodiscard, gnu::always_inline]] LoggedHalf half() const {
      std::uint64_t const both = ends.load(std::memory_order_acquire);
      std::uint64_t const flags = stamp.load(std::memory_order_acquire);
      auto const slot = static_cast<Slot>(both >> 32);
      return {Owned{static_cast<std::int32_t>(both & 0xffffffff)}, neighbour_in(slot),
              static_cast<Side>(flags >> 1 & 1), (slot & kPrimary) != 0, (flags & 1) != 0};
    }
  };
  static constexpr Sequence kChunk = 1024;
  static constexpr Sequence kNoReader = 0;
  // One change can expire every edge, so a reader that holds the log has a limit that memory sets first.
  static constexpr Sequence kMostHeld = (Sequence{1} << 30) - 4 * kChunk;

  [[nodiscard]] Sequence limit_for(int reader) const {
    return holds_[reader] ? std::max(limit_, kMostHeld) : limit_;
  }

  [[nodiscard]] std::atomic<Entry*>& chunk(Sequence sequence) const {
    return ring_.as<std::atomic<Entry*>>()[sequence / kChunk & ring_mask_];
  }
  [[nodiscard]] Entry& entry(Sequence sequence) const {
    return chunk(sequence).load(std::memory_order_acquire)[sequence % kChunk];
  }
  // The doubles of an entry. Those of a chunk lie after all its entries.
  [[nodiscard]] std::atomic<double>* details_in(Entry* entries, Sequence sequence) const {
    return reinterpret_cast<std::atomic<double>*>(entries + kChunk) + sequence % kChunk * details_;
  }
  void store_details(std::atomic<double>* stored, Revision const& revision) const;
  void read(Sequence sequence, LoggedHalf& half) const { half = entry(sequence).half(); }
  void read(Sequence sequence, LoggedValues& change) const;
  void read(Sequence sequence, Revision& revision) const;
  [[nodiscard]] Sequence oldest_claim() const;
  void open_chunk(Sequence sequence);
  Entry* cut_chunk();

  std::uint64_t limit_;
  std::size_t details_;
  std::size_t chunk_bytes_;
  std::uint64_t ring_mask_;
  Pages ring_;
  StableArray<std::atomic<Sequence>> newest_;    // of each row
  StableArray<std::atomic<Sequence>> consumed_;  // each reader's next entry
  StableArray<bool> holds_;                      // of each reader
  int readers_ = 0;                              // above the highest number admitted
  std::vector<Claim> claims_;                    // of each lane, if there are several
  alignas(kCacheLine) std::atomic<Sequence> end_ = 1;
  std::atomic<Sequence> settled_ = 1;  // the end of the finished steps
  std::mutex among_lanes_;
  alignas(kCacheLine) std::deque<Entry*> in_use_;
  Sequence oldest_ = 0;  // the start of in_use_.front()
  std::vector<Entry*> free_;
  std::vector<Pages> slabs_;    // which chunks are cut from
  std::size_t chunks_cut_ = 0;  // from slabs_.back()
};

// One reader's place in the log. A method that returns false has found that the writer has overtaken the
// reader, which has then *fallen off* the log.
class ChangeLog::Reader {
 public:
  Reader(ChangeLog const& log, int index)
      : log_(log), next_(log.consumed_[index]), limit_(log.limit_for(index)) {}
  Reader(Reader const&) = delete;
  // Lets go of the log.
  ~Reader() { next_.store(kNoReader, std::memory_order_release); }

  // Moves on to the end of a finished batch, and appends the entries on the way, as LoggedHalf or Revision.
  template <class Item>
  [[nodiscard, gnu::flatten]] bool consume_until(Position position, std::vector<Item>& out);
  // Moves on to the end of a finished batch without reading. This can put a reader that fell off back on the
  // log.
  [[nodiscard]] bool skip_until(Position position);

  // Whether a row has entries past this reader's place. Ask after scanning the row.
  [[nodiscard]] bool has_unconsumed(Owned row) const {
    return log_.newest_[row.index].load(std::memory_order_acquire) >= next();
  }
  // Appends those entries, the newest first. If `newest` is given, it leaves out the entries up to that one,
  // and sets it to the row's last.
  template <class Item>
  [[nodiscard]] bool unconsumed(Owned row, std::vector<Item>& out, Sequence* newest = nullptr) const;

  void prefetch(Owned row) const { log_.prefetch(row); }
  void prefetch_newest(Owned row) const {
    if (Sequence const newest = log_.newest_[row.index].load(std::memory_order_acquire); newest >= next())
      prefetch_line(&log_.entry(newest));
  }
  [[nodiscard]] bool on_log() const { return kept(next()); }

 private:
  [[nodiscard]] Sequence next() const { return next_.load(std::memory_order_relaxed); }
  // Whether this entry, which is not behind the reader, was intact in the reads before this call.
  [[nodiscard]] bool kept(Sequence sequence) const {
    return log_.end_.load(std::memory_order_acquire) - sequence <= limit_;
  }

  ChangeLog const& log_;
  std::atomic<Sequence>& next_;
  Sequence limit_;
};

}  // namespace freshet
