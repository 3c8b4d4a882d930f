// How a rank's writers divide its rows. A lane is the rows of one, on both sides.
#pragma once

#include <freshet/name.hpp>
#include <freshet/types.hpp>

namespace freshet {

struct Lanes {
  int count = 1;
  int block_bits = 4;  // neighbouring rows go together, so that no two lanes share a cache line

  [[nodiscard]] int of(Owned v) const {
    return static_cast<int>(scale(static_cast<std::uint32_t>(v.index >> block_bits) * 0x9e3779b1U, count));
  }
  [[nodiscard]] Owned next_block(Owned v) const { return {((v.index >> block_bits) + 1) << block_bits}; }
};

}  // namespace freshet
