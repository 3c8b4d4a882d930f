// What a run's options come to, once its checkpoint and its analyses have had their say.
#pragma once

#include "io/checkpoint/manifest.hpp"

namespace freshet {

inline constexpr std::size_t kMostAnalyses = 256;

// Adds the checkpoint's options, and the defaults that depend on other options. Throws UsageError for values
// out of range, and for options that do not go together.
RunOptions settled(RunOptions options, std::optional<Manifest> const& checkpoint);

// For a run that starts from nothing.
KeptTimes times_wanted(RunOptions const& options, Needs needs);

}  // namespace freshet
