// What a host program brings to a run.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "engine/result.hpp"
#include "kernels/catalog.hpp"

namespace freshet {

class Probe;

struct Host {
  Listener listener;
  // Gets each round's result on every rank, on the analysis's own thread, which waits for it. If it
  // throws, the run ends.
  std::function<void(Result const&)> receiver;
  std::vector<Kind> kinds = built_in_kinds();
  // Whether pushed changes follow the options' streams. The same on every rank.
  bool pushes = true;
  // Once it is true on any rank, the run saves its checkpoint and ends. Without one it ends with final
  // results for the position that it has reached.
  std::atomic<bool> const* stop = nullptr;
  Probe* probe = nullptr;  // for tests
};

}  // namespace freshet
