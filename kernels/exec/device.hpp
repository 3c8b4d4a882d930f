// Executor's three launches in Kokkos::DefaultExecutionSpace, for kernels on a copy.
//
// A kernel that may run here is a functor, and not a KOKKOS_LAMBDA. Most of them also run on the host, for
// live and tracked rounds, and there nvcc calls such a lambda through a pointer that it cannot inline.
//
// Under FRESHET_EMULATE_DEVICE the host stands in for a device, with memory of its own, to test this path.
#pragma once

#include <mutex>
#include <optional>

#include <freshet/executor.hpp>

#include "base/fork_join.hpp"

namespace freshet {

// Each is made when it is first needed.
struct Team::Spaces {
  std::optional<ForkJoin> threads;  // in place of `host`, for a Kokkos that has no threads of its own
  std::optional<Kokkos::DefaultHostExecutionSpace> host;
  std::optional<Kokkos::DefaultExecutionSpace> device;
};

// Kernels that share their data are overloads of one functor's operator(), each with a type of its own as the
// first parameter, like Kokkos's work tags. `tagged(Tag{}, functor)` is the body that calls one of them. A
// tag may carry that kernel's own arguments.
template <class Tag, class Functor>
struct Tagged {
  Tag tag;
  Functor functor;

  template <class Item, class... More>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Item const& item, More&... more) const {
    functor(tag, item, more...);
  }
};
template <class Tag, class Functor>
Tagged<Tag, Functor> tagged(Tag const& tag, Functor const& functor) {
  return {tag, functor};
}

// As HostAtomics, between the threads of a device.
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

// Turns the index that Kokkos gives into an item of the range. `More` are a reduction's or a scan's
// arguments.
template <class Range, class Body, class... More>
struct OverRange {
  Range range;
  Body body;
  KOKKOS_FUNCTION void operator()(std::int64_t at, More... more) const { body(range[at], more...); }
};

// Tells Kokkos how a reduction or a scan starts and joins: with T{} and operator+.
template <class T, class Body>
struct Summing : Body {
  using value_type = T;
  KOKKOS_FUNCTION void init(T& sum) const { sum = T{}; }
  KOKKOS_FUNCTION void join(T& sum, T const& part) const { sum = sum + part; }
};

// Has the methods of Executor. Each waits for its kernel.
class DeviceExecutor {
 public:
  using Space = Kokkos::DefaultExecutionSpace;
  using Memory = Space::memory_space;
  using Atomics = DeviceAtomics;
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

  // Copies between Views of equal length, of which one is in the host's memory.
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

// Where kernels on a copy run: on the device if Kokkos has one, and otherwise on the analysis's workers.
#ifdef FRESHET_EMULATE_DEVICE
using CopyExecutor = DeviceExecutor;
#else
using CopyExecutor = std::conditional_t<DeviceExecutor::kIsEmulated, Executor, DeviceExecutor>;
#endif

}  // namespace freshet
