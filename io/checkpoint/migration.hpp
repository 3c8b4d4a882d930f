// All that is done so that what an earlier release stored means what it meant then.
//
// The rows that an older manifest lacks have their defaults. It has no readings, so its files are judged
// again, and the rules that have come since are then taken out of what the judge decides.
#pragma once

#include "io/checkpoint/manifest.hpp"
#include "io/source.hpp"

namespace freshet {

// If these are the options of a run of an earlier release, gives them its exact names, its files' order and
// its seconds. Returns whether they are.
bool migrate_options(RunOptions& options);
// Has a file of such a run read as it was then.
void migrate_reading(SourceSpec& spec);
// The same if the checkpoint is of such a run, or stems from release 0.1.0. `index` is 0 for the graph, and
// then counts the streams.
void migrate_reading(Manifest const& manifest, std::size_t index, SourceSpec& spec);

// The text of an analysis that was added to a run, from a file of that version.
std::string migrate_analysis(std::string const& analysis, std::uint64_t version);

// The weights of a journal's record. One of version 1 may overflow a sum. Its change has a position, so it
// stays, and weighs 0. Adds the others to `total`.
void migrate_weights(std::vector<double>& weights, HeavyTotal& total);

}  // namespace freshet
