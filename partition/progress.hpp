// How far a rank's writer has come: the positions that bound what a reader can have seen.
#pragma once

#include <atomic>

#include <freshet/types.hpp>

#include "base/stable_array.hpp"

namespace freshet {

constexpr Instant earlier(Instant a, Instant b) { return b.position < a.position ? b : a; }

class Progress {
 public:
  // Every change up to here is in the rows, so a reader takes it before reading. Acquire pairs with finish().
  [[nodiscard]] Position finished() const { return finished_.load(std::memory_order_acquire); }
  // No change past here has been seen, if a reader takes it after reading. The rows' releases carry begin()
  // to the reader.
  [[nodiscard]] Position begun() const { return begun_.load(std::memory_order_acquire); }
  // As finished(), with the clock there.
  [[nodiscard]] Instant latest() const;
  // The vertices at the end of a finished batch.
  [[nodiscard]] Cover cover_at(Position position) const;

  // ---- For the writer.

  void begin(Position end) { begun_.store(end, std::memory_order_release); }
  void finish(Position end, Cover cover, double clock = kNoClock);

 private:
  static constexpr Position kChanging{~std::uint64_t{0}};
  struct Mark {
    Position position;
    Cover cover;
  };

  StableArray<Mark> marks_;  // of the batches that made vertices, so at most one for each
  alignas(kCacheLine) std::atomic<std::size_t> mark_count_ = 0;
  std::atomic<Position> begun_{};
  std::atomic<Position> finished_{};
  std::atomic<Position> clock_position_{};  // kChanging while the clock is replaced
  std::atomic<double> clock_ = kNoClock;
  Cover newest_;
};

}  // namespace freshet
