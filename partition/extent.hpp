// Pages that rows are cut from, front to back.
#pragma once

#include <algorithm>
#include <utility>

#include "partition/epochs.hpp"

namespace freshet {

// Fewer bytes of holes than this are not worth moving a row for.
inline constexpr std::size_t kLeastHoles = std::size_t{64} << 10;

struct Extent {
  // For a row of `bytes`, beside rows of `live` bytes. A small graph takes small extents.
  static Extent make(Epochs& epochs, std::size_t bytes, std::size_t live) {
    std::size_t const wanted = std::max({live / 4, 4 * bytes, std::size_t{1024}});
    return {wanted >= kHugePage / 2 ? epochs.huge_page() : Pages(wanted)};
  }

  [[nodiscard]] bool fits(std::size_t bytes) const { return used + bytes <= pages.bytes(); }
  void* take(std::size_t bytes) { return pages.as<char>() + std::exchange(used, used + bytes); }

  Pages pages;
  std::size_t used = 0;
};

}  // namespace freshet
