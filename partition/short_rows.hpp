// The memory of short rows, kept close to vertex order, since a pass over them would else wait for each.
//
// A row that grows takes the next free bytes of an extent, and leaves a hole. When holes add up, a
// sweep copies every row, in vertex order and a few at a time, to fresh extents. An old extent is
// retired as soon as the sweep has passed its highest row, so a sweep needs little extra memory.
#pragma once

#include <vector>

#include <freshet/types.hpp>

#include "partition/extent.hpp"

namespace freshet {

class ShortRows {
 public:
  explicit ShortRows(Epochs& epochs) : epochs_(epochs) {}

  void* allocate(Owned row, std::size_t bytes);
  void release(std::size_t bytes);

  // Whether the sweep should move a row now. The sweep is paid for by allocation, so pauses are short.
  [[nodiscard]] bool sweep_is_due() const { return credit_ > 0; }
  [[nodiscard]] Owned next_to_sweep() const { return {cursor_}; }
  // Room for that row's copy.
  void* relocate(std::size_t bytes);
  // After that row's copy, if it needs one, is published.
  void sweep_on_to(Owned row);

  [[nodiscard]] std::size_t bytes_held() const { return held_; }

 private:
  struct Filled {
    Extent extent;
    std::int32_t highest_row = 0;
  };

  void* take(Filled& open, Owned row, std::size_t bytes);
  void seal(Filled& open);
  void start_sweep();

  Epochs& epochs_;
  Filled young_;                // takes rebuilt rows
  Filled ordered_;              // takes the sweep's copies
  std::vector<Filled> sealed_;  // full
  std::vector<Filled> doomed_;  // being swept, the highest rows first; empty between sweeps
  std::size_t held_ = 0;        // used bytes of all extents
  std::size_t live_ = 0;        // those in current rows
  std::ptrdiff_t credit_ = 0;
  std::int32_t cursor_ = 0;
};

}  // namespace freshet
