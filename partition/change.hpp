// Changes on their way from a source to the store.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include <freshet/name.hpp>
#include <freshet/types.hpp>

#include "partition/packed_name.hpp"

namespace freshet {

struct Change {
  PackedName source;
  PackedName target;
  Op op = Op::insert;
  bool is_event = false;    // see Repeat
  std::uint32_t index = 0;  // its place in the block that was read; set by routing
};

// Changes in stream order.
struct ChangeBlock {
  std::vector<Change> changes;
  TextPool texts;               // of the changes' names
  std::vector<double> weights;  // one for each change, or none if all weigh 1
  std::vector<double> times;    // one for each change (seconds, or kNoTime), or none
  std::vector<double> clocks;   // the stream's clock before each change; set by routing under a window

  void clear() {
    changes.clear();
    texts.bytes.clear();
    weights.clear();
    times.clear();
    clocks.clear();
  }
};

}  // namespace freshet
