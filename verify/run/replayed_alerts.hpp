// The alerts that are checked by a replay, change by change: those of `bursts`, `cycles` and `degree`, and of
// a `reach` that is exact, has paths, or goes by time order.
#pragma once

#include "verify/run/events.hpp"

namespace freshet::verify {

[[nodiscard]] bool needs_replay(Claim const& claim);
[[nodiscard]] bool is_exact(Claim const& claim);

// From the analysis's first round up to its last, or to where the next run resumed. Also compares the rows
// that the rounds of `cycles` have in their claims. `heard` counts the alerts that are right.
Verdict replay_alerts(Analysis const& analysis, History const& history, std::uint64_t& heard);

}  // namespace freshet::verify
