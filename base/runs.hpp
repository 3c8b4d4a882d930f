// Runs of equal items in a sorted list: visiting each, and leaving one item of each.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

namespace freshet {

// Calls `visit(span)` for each run of neighbouring items with the same `key`.
template <class Items, class Key, class Visit>
void for_each_run(Items const& items, Key const& key, Visit const& visit) {
  for (auto from = items.begin(); from != items.end();) {
    auto const to = std::find_if(from, items.end(), [&](auto const& item) {
      return std::invoke(key, item) != std::invoke(key, *from);
    });
    visit(std::span(from, to));
    from = to;
  }
}

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace freshet
