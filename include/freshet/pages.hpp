// Zeroed memory for large arrays, on huge pages where the system has them.
#pragma once

#include <cstddef>
#include <utility>

namespace freshet {

inline constexpr std::size_t kCacheLine = 64;
inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

void* allocate_pages(std::size_t bytes);
void free_pages(void* data, std::size_t bytes);

// Aligned to a cache line. Large blocks take memory only once touched, and go back to the system.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t bytes);  // throws std::bad_alloc
  Pages(Pages&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), bytes_(std::exchange(other.bytes_, 0)) {}
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Pages();

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data_);
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

// For a container that is read at random. Its memory is as that of Pages.
template <class T>
struct PageAllocator {
  using value_type = T;

  static T* allocate(std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  static void deallocate(T* data, std::size_t count) { free_pages(data, count * sizeof(T)); }
  bool operator==(PageAllocator const&) const = default;
};

}  // namespace freshet
