// Items in the order of their times, which mostly come at the end and leave at the front.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "base/prefetch.hpp"

namespace freshet {

// `TimeOf` gives an item's time.
template <class Item, auto TimeOf = std::identity{}>
class TimedList {
 public:
  [[nodiscard]] std::span<Item> all() { return std::span(items_).subspan(gone_); }
  [[nodiscard]] std::span<Item const> all() const { return std::span(items_).subspan(gone_); }
  [[nodiscard]] std::size_t size() const { return items_.size() - gone_; }
  void prefetch_ends() const {
    if (size() > 0) prefetch_line(&all().front()), prefetch_line(&all().back());
  }

  // The place of the first item that is not earlier.
  [[nodiscard]] std::size_t place_of(double time) const {
    if (size() == 0 || std::invoke(TimeOf, items_.back()) < time) return size();
    return std::ranges::lower_bound(all(), time, {}, TimeOf) - all().begin();
  }
  [[nodiscard]] bool has(double time, std::size_t place) const {
    return place < size() && std::invoke(TimeOf, all()[place]) == time;
  }

  // Unless one has that time. Returns whether it is new.
  bool add(Item const& item) {
    double const time = std::invoke(TimeOf, item);
    std::size_t const place = place_of(time);
    if (has(time, place)) return false;
    if (place == 0 && gone_ > 0) return items_[--gone_] = item, true;
    items_.insert(items_.begin() + static_cast<std::ptrdiff_t>(gone_ + place), item);
    return true;
  }

  void erase(std::size_t place) {
    auto const front = items_.begin() + static_cast<std::ptrdiff_t>(gone_);
    auto const item = front + static_cast<std::ptrdiff_t>(place);
    if (2 * place >= size()) return void(items_.erase(item));
    std::move_backward(front, item, item + 1);
    if (2 * ++gone_ <= items_.size()) return;
    items_.erase(items_.begin(), front + 1);
    if (items_.capacity() > 4 * items_.size()) items_.shrink_to_fit();
    gone_ = 0;
  }

 private:
  std::vector<Item> items_;
  std::size_t gone_ = 0;  // at its front
};

}  // namespace freshet
