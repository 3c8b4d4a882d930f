// Halves whose names have become indices, and that wait to be applied.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <freshet/types.hpp>

namespace freshet {

struct StagedHalf {
  enum class Kind : std::uint8_t { insert, event, remove, remove_unknown, loop, vertex, tick };

  Owned row;
  Vertex neighbour;
  std::uint32_t offset;  // of its position from the base
  Kind kind;
  Side side;
  bool primary;
};

// The values of a staged half, which a plain stream of edges does without.
struct Detail {
  double weight = 1;
  double time = kNoTime;
  double clock = kNoClock;
};

// The queue of one lane, in stream order.
struct StagedHalves {
  std::vector<StagedHalf> halves;  // the first `count` are staged, and `applied` of those are done
  std::vector<Detail> details;     // beside them, if `detailed`
  bool detailed = false;
  std::size_t count = 0;
  std::size_t applied = 0;
  std::optional<std::size_t> aimed_for;  // the lane has looked ahead from there, and nothing was staged since

  [[nodiscard]] bool is_done() const { return applied == count; }
  void clear() {
    count = applied = 0;
    detailed = false;
  }
  void reserve(std::size_t more, bool with_details) {
    aimed_for.reset();
    halves.resize(std::max(halves.size(), count + more));
    if (!with_details) return;
    details.resize(std::max(details.size(), count + more));
    if (!detailed) std::fill_n(details.begin(), count, Detail{});
    detailed = true;
  }
};

}  // namespace freshet
