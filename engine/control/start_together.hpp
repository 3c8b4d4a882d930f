// Starts a thread that communicates, on all ranks or on none.
#pragma once

#include <functional>
#include <future>

#include <freshet/group.hpp>

namespace freshet {

// Collective. `start(may_run)` starts this rank's, which first calls may_run(). That waits until all ranks
// have theirs, and is false if one has failed to.
inline void start_together(Group& group, FunctionRef<void(std::function<bool()> may_run)> start) {
  std::promise<bool> all_have;
  try {
    group.together([&] { start([verdict = all_have.get_future().share()] { return verdict.get(); }); });
  } catch (...) {
    all_have.set_value(false);
    throw;
  }
  all_have.set_value(true);
}

}  // namespace freshet
