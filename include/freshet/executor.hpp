// How a kernel is launched: for_each, reduce or scan, with a label, a range and a body, as in Kokkos.
//
// The range is handed out in chunks to the workers of the analysis's own Team, so analyses run side by side.
// A body for the host is a lambda that captures by reference. One that may also run on a device is a functor;
// kernels/exec/device.hpp says why.
#pragma once

#include <atomic>

#include <Kokkos_Core.hpp>

#include <freshet/array.hpp>
#include <freshet/team.hpp>

// Marks a KOKKOS_FUNCTION that only kernels on the host call, so that it may call the host's functions.
#ifdef __CUDACC__
#define FRESHET_HOST_ONLY _Pragma("nv_exec_check_disable")
#else
#define FRESHET_HOST_ONLY
#endif

namespace freshet {

// ---- Views. They are unmanaged: counting references is not atomic in Kokkos 3.4, and in 4.x freeing a
// managed View waits for the kernels of every other analysis.

template <class T, class Memory = Kokkos::HostSpace>
using View = Kokkos::View<T*, Memory, Kokkos::MemoryUnmanaged>;

// A View with a value for each vertex, owned and ghost, which is indexed by Vertex.
template <class T, class Memory = Kokkos::HostSpace>
struct VertexView {
  View<T, Memory> values;  // from the last ghost
  Cover cover;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](Vertex v) const { return values(v.index + cover.ghosts); }
  [[nodiscard]] KOKKOS_FUNCTION VertexSpan<T> span() const { return {values.data() + cover.ghosts, cover}; }
};

// The View is valid until the array grows.
template <class T>
VertexView<T> view_of(PerVertex<T> const& array) {
  return {View<T>(array.all().data(), array.all().size()), array.cover()};
}

// ---- Ranges. Workers take `grain` items at a time. The caller runs a range of one chunk by itself.

inline constexpr std::int64_t kLightGrain = 8192;  // for a few operations an item

template <class Item>
struct IndexRange {
  std::int64_t from;
  std::int64_t size;
  std::int64_t grain = kLightGrain;

  constexpr Item operator[](std::int64_t at) const {
    if constexpr (std::is_integral_v<Item>) {
      return static_cast<Item>(from + at);
    } else {
      return Item{static_cast<std::int32_t>(from + at)};
    }
  }
};

template <class Item>
struct ItemList {
  Item const* items;
  std::int64_t size;
  std::int64_t grain = kLightGrain;

  constexpr Item const& operator[](std::int64_t at) const { return items[at]; }
};

constexpr IndexRange<std::int64_t> indices(std::size_t count) {
  return {0, static_cast<std::int64_t>(count)};
}
constexpr IndexRange<Owned> owned_in(Cover cover) { return {0, cover.owned}; }
constexpr IndexRange<Vertex> ghosts_in(Cover cover) { return {-cover.ghosts, cover.ghosts}; }
constexpr IndexRange<Vertex> vertices_in(Cover cover) { return {-cover.ghosts, cover.size()}; }
template <class Items>
constexpr auto list_of(Items const& items) {
  return ItemList<typename Items::value_type>{items.data(), std::ssize(items)};
}

// Gives a range of heavier items a smaller grain. The default suits an item that reads a row.
template <class Range>
constexpr Range in_chunks(Range range, std::int64_t grain = 256) {
  range.grain = grain;
  return range;
}

// ---- Launches.

// Relaxed operations between the workers of a launch. Kokkos's own are not atomic in a Serial build.
struct HostAtomics {
  bool shared;  // false if one worker runs the whole launch, which then needs no locked instruction

  FRESHET_HOST_ONLY
  template <class T>
  KOKKOS_FUNCTION T load(T& place) const {
    return std::atomic_ref(place).load(std::memory_order_relaxed);
  }
  FRESHET_HOST_ONLY
  template <class T>
  KOKKOS_FUNCTION void store(T& place, T value) const {
    std::atomic_ref(place).store(value, std::memory_order_relaxed);
  }
  FRESHET_HOST_ONLY
  template <class T>
  KOKKOS_FUNCTION T fetch_add(T& place, T amount) const {
    return shared ? std::atomic_ref(place).fetch_add(amount, std::memory_order_relaxed)
                  : std::exchange(place, place + amount);
  }
  // Returns whether `place` held `expected`, and now holds `value`.
  FRESHET_HOST_ONLY
  template <class T>
  KOKKOS_FUNCTION bool replace(T& place, T expected, T value) const {
    if (shared)
      return std::atomic_ref(place).compare_exchange_strong(expected, value, std::memory_order_relaxed);
    return place == expected && (place = value, true);
  }
};

// Launches kernels on the host. Each call waits for its kernel, and rethrows what a worker has thrown.
class Executor {
 public:
  using Memory = Kokkos::HostSpace;
  using Atomics = HostAtomics;
  static constexpr bool kIsDevice = false;

  explicit Executor(Team const& team) : team_(&team) {}

  [[nodiscard]] int workers() const { return team_->size(); }
  // Within a kernel: the worker that runs this item.
  [[nodiscard]] Worker worker() const { return workers() == 1 ? kLead : Team::current_worker(); }
  // The atomic operations for a kernel over this range.
  template <class Range>
  [[nodiscard]] HostAtomics atomics(Range const& range) const {
    return HostAtomics{workers() > 1 && range.size > range.grain};
  }

  // Calls `body(item)` for each item, like Kokkos::parallel_for.
  template <class Range, class Body>
  void for_each(char const* label, Range const& range, Body const& body) const {
    if (range.size <= range.grain) return run_alone(range.size, [&](std::int64_t at) { body(range[at]); });
    team_->for_chunks(label, range.size, range.grain, [&](Worker, std::int64_t from, std::int64_t to) {
      auto const own = [range, body](std::int64_t at) { body(range[at]); };  // a copy can stay in registers
#if KOKKOS_VERSION < 40000
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::Serial, std::int64_t>(from, to), own);
#else
      for (std::int64_t at = from; at < to; ++at) own(at);  // a launch within the team's would take a lock
#endif
    });
  }

  // Calls `body(item, part)`, like Kokkos::parallel_reduce. Returns the sum of the parts, which start as T{}
  // and are joined by operator+.
  template <class T, class Range, class Body>
  T reduce(char const* label, Range const& range, Body const& body) const {
    T sum{};
    if (range.size <= range.grain) {
      run_alone(range.size, [&](std::int64_t at) { body(range[at], sum); });
      return sum;
    }
    PerWorker<T> parts(workers());
    team_->for_chunks(label, range.size, range.grain, [&](Worker worker, std::int64_t from, std::int64_t to) {
      parts[worker] = parts[worker] + reduce_chunk<T>(range, body, from, to);
    });
    parts.for_each([&](T const& part) { sum = sum + part; });
    return sum;
  }

  // Calls `body(item, sum, is_final)` once or twice to add the item's term, like Kokkos::parallel_scan. In
  // the final call, `sum` starts as that of the items before. Returns the sum of all.
  template <class T, class Range, class Body>
  T scan(char const* label, Range const& range, Body const& body) const {
    T sum{};
    if (range.size <= range.grain || workers() == 1) {
      run_alone(range.size, [&](std::int64_t at) { body(range[at], sum, true); });
      return sum;
    }
    std::vector<T> sums((range.size - 1) / range.grain + 1);  // of each chunk, and then before it
    for (bool const is_final : {false, true}) {
      team_->for_chunks(label, range.size, range.grain, [&](Worker, std::int64_t from, std::int64_t to) {
        T part = sums[from / range.grain];
        for (std::int64_t at = from; at < to; ++at) body(range[at], part, is_final);
        sums[from / range.grain] = part;
      });
      for (T& part : std::span(sums).first(is_final ? 0 : sums.size())) sum = sum + std::exchange(part, sum);
    }
    return sum;
  }

  // The items that `keep` accepts, in order.
  template <class Range, class Keep>
  [[nodiscard]] auto select(char const* label, Range const& range, Keep const& keep) const {
    std::vector<std::remove_cvref_t<decltype(range[0])>> kept(range.size);
    kept.resize(scan<std::size_t>(label, range, [&](auto const& item, std::size_t& count, bool is_final) {
      if (!keep(item)) return;
      if (is_final) kept[count] = item;
      ++count;
    }));
    return kept;
  }

 private:
  template <class Visit>
  void run_alone(std::int64_t count, Visit const& visit) const {
    for (std::int64_t at = 0; at < count; ++at) visit(at);
    team_->end_launch();
  }

  // With copies, and all calls inlined, the sum and the Views stay in registers.
  template <class T, class Range, class Body>
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  [[gnu::flatten]] static T reduce_chunk(Range range, Body body, std::int64_t from, std::int64_t to) {
    T part{};
    for (std::int64_t at = from; at < to; ++at) body(range[at], part);
    return part;
  }

  Team const* team_;
};

}  // namespace freshet
