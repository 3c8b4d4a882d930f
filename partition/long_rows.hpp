// The memory of long rows, whose order does not matter to a pass over them.
//
// A row that grows takes the next free bytes of an extent, and leaves a hole. When holes add up, the rows of
// an extent with many are moved out, and it is retired. Rows that grew at one time tend to grow again at one
// time, so little is left to move. Those that are moved get extents of their own, which keeps it so.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include <freshet/function_ref.hpp>
#include <freshet/types.hpp>

#include "partition/extent.hpp"

namespace freshet {

class LongRows {
 public:
  explicit LongRows(Epochs& epochs) : epochs_(epochs) {}

  void* allocate(Owned row, std::size_t bytes) { return take(young_, row, bytes); }
  void release(void const* array, std::size_t bytes);

  [[nodiscard]] bool has_many_holes() const { return holes_ > held_ / kHolesShare + kLeastHoles; }
  // Empties an extent, if it finds one that is worth it. `move(row, array)` must relocate the row, if that
  // is still its array.
  void compact(FunctionRef<void(Owned, void const*)> move);
  void* relocate(Owned row, std::size_t bytes) { return take(moved_, row, bytes); }

  [[nodiscard]] std::size_t bytes_held() const { return held_; }

 private:
  static constexpr std::size_t kHolesShare = 24;

  // A row, and where it was put. It may have left since.
  struct Placed {
    Owned row;
    std::uint32_t offset;
  };
  struct Filled {
    Extent extent;
    std::size_t holes = 0;
    std::vector<Placed> rows{};

    [[nodiscard]] double share_of_holes() const {
      return static_cast<double>(holes) / static_cast<double>(extent.used);
    }
  };
  using Extents = std::map<void const*, Filled, std::greater<>>;  // by address

  void* take(Filled*& open, Owned row, std::size_t bytes);
  Extents::iterator pick();

  Epochs& epochs_;
  Extents extents_;
  Filled* young_ = nullptr;  // takes rebuilt rows
  Filled* moved_ = nullptr;
  void const* hand_ = nullptr;  // where pick() goes on
  std::size_t held_ = 0;        // used bytes of all extents
  std::size_t holes_ = 0;
};

}  // namespace freshet
