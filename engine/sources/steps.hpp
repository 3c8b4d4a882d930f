// The ticks of --step.
#pragma once

#include "io/source.hpp"

namespace freshet {

// Puts a tick before the first change that is past each step. A step that is not of the calendar gets none if
// nothing can have come or expired in it. `clock` is that before the piece. Returns the ticks' places in it.
std::vector<std::size_t> add_step_ticks(Piece& piece, double clock, RunOptions const& options);

}  // namespace freshet
