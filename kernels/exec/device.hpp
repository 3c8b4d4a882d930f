// Executor's three loops in Kokkos::DefaultExecutionSpace, for kernels on a copy.
//
// Under FRESHET_EMULATE_DEVICE the host stands in for a device, with memory of its own, to test this path.
#pragma once

#include <mutex>

#include <freshet/executor.hpp>

namespace freshet {

struct DeviceAtomics {
  template <class T>
  KOKKOS_FUNCTION T load(T& place) const {
    return static_cast<T volatile&>(place);
  }
  template <class T>
  KOKKOS_FUNCTION void store(T& place, T value) const {
    static_cast<T volatile&>(place) = value;
  }
  template <class T>
  KOKKOS_FUNCTION T fetch_add(T& place, T amount) const {
    return Kokkos::atomic_fetch_add(&place, amount);
  }
  template <class T>
  KOKKOS_FUNCTION bool replace(T& place, T expected, T value) const {
    return Kokkos::atomic_compare_exchange(&place, expected, value) == expected;
  }
};

// What Kokkos calls with an index, and for a reduction or a scan with its `More`.
template <class Range, class Body, class... More>
struct OverRange {
  Range range;
  Body body;
  KOKKOS_FUNCTION void operator()(std::int64_t at, More... more) const { body(range[at], more...); }
};

class DeviceExecutor {
 public:
  using Space = Kokkos::DefaultExecutionSpace;
  using Memory = Space::memory_space;
  static constexpr bool kIsDevice = true;
  static constexpr bool kIsEmulated = std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>;

  explicit DeviceExecutor(Team const& team) : team_(&team) {
    std::optional<Space>& instance = team.spaces().device;
#if KOKKOS_VERSION >= 40000
    if (!instance && !kIsEmulated) instance = Kokkos::Experimental::partition_space(Space(), 1).front();
#endif
    if (!instance) instance.emplace();
  }

  template <class Range>
  [[nodiscard]] DeviceAtomics atomics(Range const& /*range*/) const {
    return {};
  }

  template <class Range, class Body>
  void for_each(char const* label, Range const& range, Body const& body) const {
    run([&] { Kokkos::parallel_for(label, policy(range), OverRange<Range, Body>{range, body}); });
  }

  template <class T, class Range, class Body>
  T reduce(char const* label, Range const& range, Body const& body) const {
    T sum{};
    run([&] {
      Kokkos::parallel_reduce(label, policy(range), Summing<T, OverRange<Range, Body, T&>>{{range, body}},
                              sum);
    });
    return sum;
  }

  template <class T, class Range, class Body>
  T scan(char const* label, Range const& range, Body const& body) const {
    T sum{};
    run([&] {
      Kokkos::parallel_scan(label, policy(range), Summing<T, OverRange<Range, Body, T&, bool>>{{range, body}},
                            sum);
    });
    return sum;
  }

  // Between Views of equal length, of which one is in the host's memory.
  template <class To, class From>
  void copy(To const& to, From const& from) const {
    if (to.size() > 0) run([&] { Kokkos::deep_copy(space(), to, from); });
  }

 private:
  [[nodiscard]] Space const& space() const { return *team_->spaces().device; }

  template <class Range>
  [[nodiscard]] auto policy(Range const& range) const {
    return Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space(), 0, range.size);
  }

  // All analyses share the one instance that stands in for a device.
  static std::unique_lock<std::mutex> take_turn() {
    static std::mutex emulated;
    return kIsEmulated ? std::unique_lock(emulated) : std::unique_lock<std::mutex>();
  }

  template <class Launch>
  void run(Launch const& launch) const {
    team_->check_cancelled();
    auto const turn = take_turn();
    launch();
    space().fence();
  }

  Team const* team_;
};

#ifdef FRESHET_EMULATE_DEVICE
using CopyExecutor = DeviceExecutor;
#else
using CopyExecutor = std::conditional_t<DeviceExecutor::kIsEmulated, Executor, DeviceExecutor>;
#endif

}  // namespace freshet
