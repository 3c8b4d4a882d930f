#include "partition/row_heap.hpp"

#include <cstring>

namespace freshet {

void* RowHeap::allocate(Owned row, std::size_t bytes) {
  if (bytes < kLargeRow) {
    return std::memset(bytes < kLongRow ? short_rows.allocate(row, bytes) : long_rows.allocate(row, bytes), 0,
                       bytes);
  }
  Pages pages(bytes);
  void* const array = pages.as<void>();
  large_.emplace(array, std::move(pages));
  large_bytes_ += bytes;
  return array;
}

void RowHeap::release(void* array, std::size_t bytes) {
  if (bytes < kLongRow) return short_rows.release(bytes);
  if (bytes < kLargeRow) return long_rows.release(array, bytes);
  epochs_.retire(std::move(large_.extract(array).mapped()));
  large_bytes_ -= bytes;
}

}  // namespace freshet
