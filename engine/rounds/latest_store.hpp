// The store that a thread's ranks are to read next.
#pragma once

#include <freshet/events.hpp>
#include <freshet/group.hpp>

#include "partition/generations.hpp"

namespace freshet {

// Collective. The writers move on at one batch but not at one instant, so this looks until all have. One may
// fail instead, so it throws once `stop` is true.
inline std::shared_ptr<Store const> latest_store(Group& group, Generations const& stores,
                                                 std::atomic<bool> const& stop) {
  for (;;) {
    std::shared_ptr<Store const> store = stores.latest();
    auto const all = group.sum(Spread<std::uint64_t>::of(store->generation));
    if (all.least == all.most) return store;
    if (group.any(stop)) throw Error("the run has ended");
  }
}

}  // namespace freshet
