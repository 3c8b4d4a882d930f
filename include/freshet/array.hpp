// Arrays for kernels, in host memory that an analysis owns. executor.hpp gives Kokkos Views of them.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>

#include <freshet/pages.hpp>
#include <freshet/types.hpp>

namespace freshet {

// An array of fixed size, which starts as zero bytes. Like a View, it can be written through a const
// reference.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Array() = default;
  explicit Array(std::size_t size) : pages_(size * sizeof(T)) {}

  T& operator[](std::size_t at) const { return data()[at]; }
  [[nodiscard]] std::size_t size() const { return pages_.bytes() / sizeof(T); }
  [[nodiscard]] std::span<T> all() const { return {data(), size()}; }
  [[nodiscard]] T* data() const { return pages_.as<T>(); }
  [[nodiscard]] std::span<T> slice(std::size_t from, std::size_t to) const {
    return {data() + from, to - from};
  }

 private:
  Pages pages_;
};

// A value for each vertex of a cover, owned and ghost. It grows at both ends in amortised O(1).
template <class T>
class PerVertex {
 public:
  PerVertex() = default;
  explicit PerVertex(Cover cover, T const& value = {}) { grow(cover, value); }

  T& operator[](Vertex v) const { return origin_[v.index]; }
  [[nodiscard]] Cover cover() const { return cover_; }
  // From the last ghost to the last owned vertex. One more element follows them, and is zero.
  [[nodiscard]] std::span<T> all() const { return {origin_ - cover_.ghosts, cover_.size()}; }

  // Extends it to a later cover, whose new vertices get `value`. Returns the new owned ones.
  OwnedRange grow(Cover cover, T const& value = {}) {
    if (cover.owned >= capacity_.owned || cover.ghosts > capacity_.ghosts) reallocate(cover);
    std::fill_n(origin_ - cover.ghosts, cover.ghosts - cover_.ghosts, value);
    std::fill_n(origin_ + cover_.owned, cover.owned - cover_.owned, value);
    return {std::exchange(cover_, cover).owned, cover.owned};
  }

  // Grows, and gives every vertex `value`.
  void reset(Cover cover, T const& value = {}) {
    std::ranges::fill(all(), value);
    grow(cover, value);
  }

 private:
  void reallocate(Cover cover) {
    capacity_ = {cover.owned + cover.owned / 4 + 1, cover.ghosts + cover.ghosts / 4};
    Array<T> larger(capacity_.size());
    T* const origin = larger.data() + capacity_.ghosts;
    std::ranges::copy(all(), origin - cover_.ghosts);
    values_ = std::move(larger);
    origin_ = origin;
  }

  Array<T> values_;
  T* origin_ = nullptr;  // at owned vertex 0
  Cover cover_;
  Cover capacity_;
};

// Refers to the values of a PerVertex, as std::span does to a vector's.
template <class T>
struct VertexSpan {
  constexpr VertexSpan(T* given_origin, Cover given_cover) : origin(given_origin), cover(given_cover) {}
  VertexSpan(PerVertex<T> const& array)
      : VertexSpan(array.all().data() + array.cover().ghosts, array.cover()) {}

  constexpr T& operator[](Vertex v) const { return origin[v.index]; }

  T* origin;  // at owned vertex 0
  Cover cover;
};

}  // namespace freshet
