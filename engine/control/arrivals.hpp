// When each change was due, from which lag and latency are measured.
#pragma once

#include <atomic>
#include <optional>

#include <freshet/pages.hpp>
#include <freshet/types.hpp>

namespace freshet {

// Ingest writes it, and analyses read it.
class Arrivals {
 public:
  // Under a rate, the change after `start` is due at time 0. Otherwise changes are due when read.
  Arrivals(Position start, std::optional<double> rate) : start_(start), rate_(rate) {}

  // The changes from `first` on were read at `time`.
  void record(Position first, double time) {
    std::uint64_t const count = count_.load(std::memory_order_relaxed);
    read(count).first.store(first, std::memory_order_relaxed);
    read(count).time.store(time, std::memory_order_relaxed);
    count_.store(count + 1, std::memory_order_release);
  }

  // For a change older than the last 65,536 reads, this is the time of the oldest of those.
  [[nodiscard]] double due(Position position) const {
    if (rate_) return position > start_ ? static_cast<double>(position - start_ - 1) / *rate_ : 0;
    std::uint64_t high = count_.load(std::memory_order_acquire);
    if (high == 0) return 0;
    std::uint64_t low = high - std::min(high, kKept);
    while (high - low > 1) {
      std::uint64_t const middle = (low + high) / 2;
      (read(middle).first.load(std::memory_order_relaxed) <= position ? low : high) = middle;
    }
    return read(low).time.load(std::memory_order_relaxed);
  }

  // Under a rate, the last position that is due at `time`.
  [[nodiscard]] Position due_by(double time) const {
    return start_ + static_cast<std::uint64_t>(std::min(time * *rate_, 1e18)) + 1;
  }

 private:
  struct Read {
    std::atomic<Position> first;
    std::atomic<double> time;
  };
  static constexpr std::uint64_t kKept = 1 << 16;

  [[nodiscard]] Read& read(std::uint64_t index) const { return reads_.as<Read>()[index % (kKept + 1024)]; }

  Position start_;
  std::optional<double> rate_;
  Pages reads_{(kKept + 1024) * sizeof(Read)};  // with room for those written during a search
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace freshet
