// The front door: one run, from its sources to its final results.
#pragma once

#include <atomic>
#include <vector>

#include "comm/group.hpp"
#include "engine/events.hpp"
#include "kernels/catalog.hpp"

namespace freshet {

class Probe;

// What a host program can bring to a run.
struct Host {
  Listener listener;
  std::vector<Kind> kinds = built_in_kinds();
  // Once it is true on any rank, the run saves its checkpoint and ends. Without one it ends with final
  // results for the position that it has reached.
  std::atomic<bool> const* stop = nullptr;
  Probe* probe = nullptr;  // for tests
};

// Collective, with the same options on every rank; MPI and Kokkos must be running. The calling thread
// becomes the rank's writer. Whatever ends the run is thrown on every rank, as a SharedFailure. An
// analysis that fails does not end it: the summary counts those.
Summary run(Group& group, RunOptions const& options, Host const& host);

}  // namespace freshet
