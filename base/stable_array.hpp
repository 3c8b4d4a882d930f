// An array that grows without moving, so that others can read it while one thread appends.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <freshet/pages.hpp>

namespace freshet {

// Elements start as zero bytes. The owner tells readers how many there are, with a release store.
template <class T>
class StableArray {
 public:
  void reserve(std::size_t count) {
    while (capacity_ < count) {
      std::size_t const size = std::max(capacity_, kFirstBlock);
      unsigned const block = block_of(capacity_);
      blocks_[block] = Pages(size * sizeof(T));
      origins_[block] =
          std::bit_cast<std::uintptr_t>(blocks_[block].template as<T>()) - capacity_ * sizeof(T);
      capacity_ += size;
    }
  }

  T& operator[](std::size_t index) const {
    return *std::bit_cast<T*>(origins_[block_of(index)] + index * sizeof(T));
  }

  // The elements from there on that lie side by side, at least one. Some may be past those that were
  // reserved.
  [[nodiscard]] std::span<T> from(std::size_t index) const {
    return {&(*this)[index], std::bit_ceil((index | (kFirstBlock - 1)) + 1) - index};
  }

 private:
  static constexpr std::size_t kFirstBlock = 64;  // each further block doubles the capacity
  static unsigned block_of(std::size_t index) { return __builtin_clzll(index | (kFirstBlock - 1)); }

  std::array<std::uintptr_t, 64> origins_{};  // where each block would have element 0
  std::array<Pages, 64> blocks_;
  std::size_t capacity_ = 0;
};

}  // namespace freshet
