// How far the partitions of Kafka's topics have been read.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace freshet {

struct Offset {
  std::int64_t next = 0;    // the first message that has not been taken whole
  std::uint64_t lines = 0;  // that have been taken of it

  bool operator==(Offset const&) const = default;
};

// By topic and partition.
using Offsets = std::map<std::pair<std::string, std::int32_t>, Offset>;

}  // namespace freshet
