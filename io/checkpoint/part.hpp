// One rank's part of a checkpoint: its vertices, and the edges whose primary half it has, all by name.
#pragma once

#include <atomic>

#include "io/checkpoint/blocks.hpp"
#include "partition/change.hpp"

namespace freshet {

class Snapshot;

// Gives up, and leaves no file, once `abandoned` is true.
std::optional<Seal> write_part(std::string path, Snapshot& snapshot, Repeat repeat,
                               std::atomic<bool> const& abandoned);

class PartReader {
 public:
  PartReader(std::string path, Seal expected) : file_(std::move(path)), expected_(expected) {}

  // Adds some of the part to `block`, as changes with weights and times. False if nothing was left.
  bool read(ChangeBlock& block);

 private:
  BlockReader file_;
  Seal expected_;
};

}  // namespace freshet
