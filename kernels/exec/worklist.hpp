// Items that a kernel finds, in no order, for a later kernel or for the host.
//
// A kernel holds `sink()`, and pushes to it. `take()` hands over all that was pushed since the last take. Its
// list, and every sink, is good until the next take. At most `capacity` items may be pushed in between.
#pragma once

#include "kernels/exec/mirror.hpp"

namespace freshet {

// On the host each worker has a list of its own.
template <class T, class Exec = Executor>
class Worklist {
 public:
  struct Sink {
    Worklist* list;
    FRESHET_HOST_ONLY
    KOKKOS_FUNCTION void push(T const& item) const { list->push(item); }
  };

  explicit Worklist(Exec const& exec, std::size_t /*capacity*/ = 0) : exec_(exec), parts_(exec.workers()) {}

  [[nodiscard]] Sink sink() { return Sink{this}; }
  void push(T const& item) { parts_[exec_.worker()].push_back(item); }

  ItemList<T> take() { return list_of(take_to_host()); }
  std::span<T const> take_to_host() {
    taken_.clear();
    parts_.for_each([&](std::vector<T>& part) {
      if (taken_.empty()) return taken_.swap(part);
      taken_.insert(taken_.end(), part.begin(), part.end());
      part.clear();
    });
    return taken_;
  }

 private:
  Exec exec_;
  PerWorker<std::vector<T>> parts_;
  std::vector<T> taken_;
};

// On a device all threads push to one array.
template <class T>
class Worklist<T, DeviceExecutor> {
 public:
  using Memory = DeviceExecutor::Memory;
  struct Sink {
    View<T, Memory> items;
    View<std::int64_t, Memory> count;
    KOKKOS_FUNCTION void push(T const& item) const {
      items(DeviceAtomics().fetch_add(count(0), std::int64_t{1})) = item;
    }
  };

  Worklist(DeviceExecutor const& exec, std::size_t capacity)
      : exec_(exec), pushed_(capacity), taken_(capacity), count_(exec, {&host_count_, 1}) {}

  [[nodiscard]] Sink sink() const { return {pushed_.view(), count_.view()}; }

  ItemList<T> take() {
    count_.download();
    std::int64_t const count = std::exchange(host_count_, 0);
    count_.upload();
    std::swap(pushed_, taken_);
    return {taken_.view().data(), count};
  }
  std::span<T const> take_to_host() {
    on_host_.resize(take().size);
    exec_.copy(View<T>(on_host_.data(), on_host_.size()), taken_.view(0, on_host_.size()));
    return on_host_;
  }

 private:
  DeviceExecutor exec_;
  DeviceArray<T> pushed_;
  DeviceArray<T> taken_;
  std::int64_t host_count_ = 0;
  Mirror<std::int64_t, DeviceExecutor> count_;
  std::vector<T> on_host_;
};

}  // namespace freshet
