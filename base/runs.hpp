// Sorted items, taken a key at a time.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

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

}  // namespace freshet
