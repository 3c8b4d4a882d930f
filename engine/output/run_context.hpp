// What the threads of a rank's analyses share.
#pragma once

#include <freshet/engine.hpp>

#include "engine/control/arrivals.hpp"
#include "engine/output/publisher.hpp"
#include "io/output/folder.hpp"
#include "partition/generations.hpp"

namespace freshet {

struct RunContext {
  RunOptions const& options;
  Host const& host;
  Generations const& stores;
  Control& control;
  Publisher& publisher;
  Arrivals const& arrivals;
  OutputFolder const* folder;  // on rank 0, with --out
};

}  // namespace freshet
