// Keeps wild times from the clock as the lines come, and lets a real gap through.
#pragma once

#include <memory>

#include "io/source.hpp"

namespace freshet {

// A line whose time is too far ahead of the clock is a bad line: by --max-time-jump, or else by the lines
// around it. It may first be held back, with those behind it. If they agree on the new time, the clock moves
// and none is lost.
std::unique_ptr<Source> guard_against_jumps(std::unique_ptr<Source> source, SourceSpec const& spec);

}  // namespace freshet
