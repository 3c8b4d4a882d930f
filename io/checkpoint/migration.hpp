// All that is done so that what an earlier release stored means what it meant then.
//
// The rows that an older manifest lacks have their defaults. It has no readings, so its files are judged
// again, and that gives what it was made with unless it stems from release 0.1.0.
#pragma once

#include "io/checkpoint/manifest.hpp"
#include "io/source.hpp"

namespace freshet {

// Has a source read as the checkpoint read it, if release 0.1.0 began that. `index` is 0 for the graph, and
// then counts the streams.
void migrate_reading(Manifest const& manifest, std::size_t index, SourceSpec& spec);

// The text of an analysis that was added to a run, from a file of that version.
std::string migrate_analysis(std::string const& analysis, std::uint64_t version);

// The weights of a journal's record. One of version 1 may overflow a sum. Its change has a position, so it
// stays, and weighs 0. Adds the others to `total`.
void migrate_weights(std::vector<double>& weights, HeavyTotal& total);

}  // namespace freshet
