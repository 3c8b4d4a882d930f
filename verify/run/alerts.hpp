// The alerts of a `reach` analysis, played in order, must give each round's set. Others are replayed.
#pragma once

#include <freshet/verify.hpp>

#include "verify/run/events.hpp"
#include "verify/run/replay.hpp"

namespace freshet::verify {

// Reports only the first fault, since the set is unknown after it. If `brief`, some rounds have no event.
void check_alerts(Analysis const& analysis, bool brief, Replay const& replay, Report& report);
// For one of Events::cut_short: whether alerts were due that the crash has lost.
void check_cut_short(Analysis const& analysis, Replay const& replay, Report& report);

}  // namespace freshet::verify
