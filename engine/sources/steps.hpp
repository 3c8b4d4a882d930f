// The ticks of --step.
#pragma once

#include "io/source.hpp"

namespace freshet {

// Puts a tick before the first change that is past each multiple of `step`, unless nothing can have come or
// expired since the multiple before. `clock` is that before the piece. Returns the ticks' places in it.
std::vector<std::size_t> add_step_ticks(Piece& piece, double clock, double step,
                                        std::optional<double> window);

}  // namespace freshet
