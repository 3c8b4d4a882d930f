// One rank's part of a checkpoint: its vertices, and the edges whose primary half it has, all by name.
#pragma once

#include "io/checkpoint/blocks.hpp"
#include "partition/change.hpp"

namespace freshet {

struct Store;

// For the store's writer, between two batches.
Seal write_part(std::string path, Store const& store);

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
