// Several files as one source, in the order that their readings' spans give.
#pragma once

#include <span>

#include "io/source.hpp"

namespace freshet {

// Whether the file is among those that are ordered together, if it stands beside them.
inline bool joins_others(Reading const& reading) { return !reading.spans.empty() || reading.is_provisional; }

// Whether reading the files one after another would give anything else than their spans say.
bool needs_merging(std::span<Reading const> readings);

// Each spec has its reading decided. Faults and notices name their file and line themselves.
std::unique_ptr<Source> open_merged(std::vector<SourceSpec> specs);

}  // namespace freshet
