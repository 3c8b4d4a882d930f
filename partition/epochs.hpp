// Frees memory that the writer has replaced, once no reader can still be in it.
//
// Readers count themselves in one of two counters. Memory is safe when each counter has been seen at
// zero after it was retired; the writer turns new readers to the other counter, so that both drain.
// It never waits: a stalled reader only delays the freeing.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include <freshet/pages.hpp>

namespace freshet {

class Epochs {
 public:
  // Held by a reader for a chunk of rows, never for a round.
  class Pin {
   public:
    explicit Pin(Epochs const& epochs)
        : readers_(epochs.readers_[epochs.current_.load(std::memory_order_relaxed)]) {
      readers_.fetch_add(1, std::memory_order_acquire);  // pairs with collect(): sees the replacement
    }
    Pin(Pin const&) = delete;
    ~Pin() { readers_.fetch_sub(1, std::memory_order_release); }  // pairs with collect(): reads are over

   private:
    std::atomic<int>& readers_;
  };

  [[nodiscard]] bool is_pinned() const { return readers_[0] + readers_[1] > 0; }

  // A writer hands over memory to be freed later, after it has published what replaces it.
  void retire(Pages pages) {
    std::lock_guard const lock(among_writers_);
    retired_.push_back(std::move(pages));
  }
  // Frees what is safe, while no other writer runs.
  void collect() {
    if (!retired_.empty() || !draining_.empty()) advance();
  }
  // Gives a writer a huge page. It is a recycled one if one is at hand, so its bytes are arbitrary.
  Pages huge_page();

 private:
  void advance();

  alignas(kCacheLine) mutable std::array<std::atomic<int>, 2> readers_{};
  std::atomic<int> current_ = 0;
  alignas(kCacheLine) std::vector<Pages> retired_;
  std::vector<Pages> draining_;
  std::vector<Pages> spare_;
  std::mutex among_writers_;
};

}  // namespace freshet
