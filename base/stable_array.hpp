// An array that grows without moving, so that others can read it while one thread appends.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include <freshet/pages.hpp>

namespace freshet {

// Elements start as zero bytes. The owner tells readers how many there are, with a release store.
template <class T>
class StableArray {
 public:
  void reserve(std::size_t count) {
    while (capacity_ < count) {
      std::size_t const size = capacity_ + kFirstBlock;
      blocks_[std::bit_width(size) - 1] = Pages(size * sizeof(T));
      capacity_ += size;
    }
  }

  T& operator[](std::size_t index) const {
    std::size_t const place = index + kFirstBlock;
    int const block = 63 - __builtin_clzll(place);
    return blocks_[block].template as<T>()[place ^ (std::size_t{1} << block)];
  }

 private:
  static constexpr std::size_t kFirstBlock = 64;  // each further block doubles
  std::array<Pages, 40> blocks_;
  std::size_t capacity_ = 0;
};

}  // namespace freshet
