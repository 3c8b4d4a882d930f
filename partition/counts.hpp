// What the changes did. Each is counted on one rank, so the ranks' counts add up.
#pragma once

#include <cstdint>

namespace freshet {

struct Counts {
  std::uint64_t inserted = 0;
  std::uint64_t deleted = 0;
  std::uint64_t expired = 0;
  std::uint64_t repeated = 0;
  std::uint64_t absent = 0;
  std::uint64_t loops = 0;

  Counts operator+(Counts const& other) const {
    return {inserted + other.inserted, deleted + other.deleted, expired + other.expired,
            repeated + other.repeated, absent + other.absent,   loops + other.loops};
  }
};

}  // namespace freshet
