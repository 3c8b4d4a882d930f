// The memory of one lane's rows in a table. Where a row lies, and how holes are closed, goes by its size.
#pragma once

#include <unordered_map>

#include "partition/long_rows.hpp"
#include "partition/short_rows.hpp"

namespace freshet {

class RowHeap {
 public:
  static constexpr std::size_t kLongRow = 256;
  // A row this large has pages of its own, and is never moved.
  static constexpr std::size_t kLargeRow = std::size_t{128} << 10;

  explicit RowHeap(Epochs& epochs) : short_rows(epochs), long_rows(epochs), epochs_(epochs) {}
  RowHeap(RowHeap&&) = default;

  // Zeroed room for a rebuilt row.
  void* allocate(Owned row, std::size_t bytes);
  // After the row's replacement is published.
  void release(void* array, std::size_t bytes);

  [[nodiscard]] std::size_t bytes_held() const {
    return short_rows.bytes_held() + long_rows.bytes_held() + large_bytes_;
  }

  ShortRows short_rows;
  LongRows long_rows;

 private:
  Epochs& epochs_;
  std::unordered_map<void*, Pages> large_;
  std::size_t large_bytes_ = 0;
};

}  // namespace freshet
