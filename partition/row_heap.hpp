// The memory of one lane's rows in a table, kept close to vertex order and free of holes.
//
// A row that grows takes the next free bytes of an extent, and leaves a hole. When holes add up, a
// sweep copies every row, in vertex order and a few at a time, to fresh extents. An old extent is
// retired as soon as the sweep has passed its highest row, so a sweep needs little extra memory.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include <freshet/types.hpp>

#include "partition/epochs.hpp"

namespace freshet {

class RowHeap {
 public:
  // A row this large has pages of its own, and is never swept.
  static constexpr std::size_t kLargeRow = std::size_t{128} << 10;

  explicit RowHeap(Epochs& epochs) : epochs_(epochs) {}
  RowHeap(RowHeap&&) = default;

  // Zeroed room for a rebuilt row.
  void* allocate(Owned row, std::size_t bytes);
  // After the row's replacement is published.
  void release(void* array, std::size_t bytes);

  // Whether the sweep should move a row now. The sweep is paid for by allocation, so pauses are short.
  [[nodiscard]] bool sweep_is_due() const { return credit_ > 0; }
  [[nodiscard]] Owned next_to_sweep() const { return {cursor_}; }
  // Room for that row's copy.
  void* relocate(std::size_t bytes) { return take(ordered_, next_to_sweep(), bytes); }
  // After that row's copy, if it needs one, is published.
  void sweep_on_to(Owned row);

  [[nodiscard]] std::size_t bytes_held() const { return held_ + large_bytes_; }

 private:
  struct Extent {
    Pages pages;
    std::size_t used = 0;
    std::int32_t highest_row = 0;
  };

  void* take(Extent& extent, Owned row, std::size_t bytes);
  void seal(Extent& extent);
  void start_sweep();

  Epochs& epochs_;
  Extent young_;                // takes rebuilt rows
  Extent ordered_;              // takes the sweep's copies
  std::vector<Extent> sealed_;  // full
  std::vector<Extent> doomed_;  // being swept, the highest rows first; empty between sweeps
  std::unordered_map<void*, Pages> large_;
  std::size_t held_ = 0;  // used bytes of all extents
  std::size_t live_ = 0;  // those in current rows
  std::size_t large_bytes_ = 0;
  std::ptrdiff_t credit_ = 0;
  std::int32_t cursor_ = 0;
};

}  // namespace freshet
