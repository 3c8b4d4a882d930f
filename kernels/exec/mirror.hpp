// A mirror puts one of the host's arrays where an executor's kernels can reach it. For a device it is a copy,
// which upload() and download() bring up to date. For the host it is the array itself, and they do nothing.
#pragma once

#include <memory>

#include <freshet/halo.hpp>

#include "kernels/exec/device.hpp"

namespace freshet {

// A device's memory, with no particular content.
template <class T>
class DeviceArray {
 public:
  using Memory = DeviceExecutor::Memory;

  DeviceArray() = default;
  explicit DeviceArray(std::size_t size)
      : data_(size == 0 ? nullptr : static_cast<T*>(Memory().allocate(size * sizeof(T))), Free{size}) {}

  [[nodiscard]] View<T, Memory> view() const { return view(0, data_.get_deleter().size); }
  [[nodiscard]] View<T, Memory> view(std::size_t from, std::size_t count) const {
    return View<T, Memory>(data_.get() + from, count);
  }

 private:
  struct Free {
    std::size_t size;
    void operator()(T* data) const { Memory().deallocate(data, size * sizeof(T)); }
  };
  std::unique_ptr<T, Free> data_{nullptr, Free{0}};
};

// It starts with the host's values. The host's array must stay where it is.
template <class T, class Exec>
class Mirror {
 public:
  Mirror(Exec const& exec, std::span<T> host) : exec_(exec), host_(host.data(), host.size()) {
    if constexpr (Exec::kIsDevice) device_ = DeviceArray<std::remove_const_t<T>>(host.size());
    upload();
  }

  [[nodiscard]] View<T, typename Exec::Memory> view() const {
    if constexpr (Exec::kIsDevice) {
      return device_.view();
    } else {
      return host_;
    }
  }
  [[nodiscard]] ItemList<std::remove_const_t<T>> list() const {
    return {view().data(), static_cast<std::int64_t>(host_.size())};
  }

  void upload() const {
    if constexpr (Exec::kIsDevice) exec_.copy(device_.view(), host_);
  }
  void download() const {
    if constexpr (Exec::kIsDevice) exec_.copy(host_, device_.view());
  }

 private:
  Exec exec_;
  View<T> host_;
  DeviceArray<std::remove_const_t<T>> device_;
};

// The same for a value for each vertex.
template <class T, class Exec>
class VertexMirror {
 public:
  VertexMirror(Exec const& exec, PerVertex<T> const& host) : host_(host), mirror_(exec, host.all()) {}

  [[nodiscard]] VertexView<T, typename Exec::Memory> view() const { return {mirror_.view(), host_.cover()}; }
  void upload() const { mirror_.upload(); }
  void download() const { mirror_.download(); }

  // Collective. As Halo::fill_ghosts, by way of the host's array.
  void fill_ghosts(Halo& halo) const {
    if (halo.is_alone()) return;
    download();
    halo.fill_ghosts(host_);
    upload();
  }

 private:
  PerVertex<T> const& host_;
  Mirror<T, Exec> mirror_;
};

}  // namespace freshet
