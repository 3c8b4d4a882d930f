// Where the run's `communities` analysis leaves its partition, for those that follow a community.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "partition/types.hpp"

namespace freshet {

// One rank's. Only analyses use it, so its lock never holds up ingest.
class Board {
 public:
  // Each owned vertex's community.
  using Labels = std::vector<VertexId>;
};

}  // namespace freshet
