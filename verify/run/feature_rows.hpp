// The rows of `features` are made again, one insertion after another.
#pragma once

#include "verify/run/events.hpp"
#include "verify/run/replay.hpp"

namespace freshet::verify {

// Those in the file at `path`, from where the analysis began to learn up to its last round. Its results are
// right if they are.
void check_feature_rows(std::string const& path, Analysis const& analysis, Replay const& replay,
                        Report& report);

}  // namespace freshet::verify
