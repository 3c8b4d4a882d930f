// --max-time-jump: keeps wild times from the clock, and lets a real gap through.
#pragma once

#include <memory>

#include "io/source.hpp"

namespace freshet {

// A line whose time is too far ahead of the clock is a bad line. Where bad lines are skipped it is first held
// back, with those behind it: if many in a row agree on the new time, the clock moves and none is lost.
std::unique_ptr<Source> guard_against_jumps(std::unique_ptr<Source> source, SourceSpec const& spec);

}  // namespace freshet
