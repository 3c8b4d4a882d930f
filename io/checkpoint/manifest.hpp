// What a checkpoint holds besides the graph, and which files hold that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <freshet/options.hpp>
#include <freshet/reading.hpp>
#include <freshet/types.hpp>

#include "io/checkpoint/blocks.hpp"
#include "io/transport/offsets.hpp"
#include "io/weight_guard.hpp"
#include "partition/change.hpp"
#include "partition/revision.hpp"

namespace freshet {

// A place in the inputs.
struct Bookmark {
  Position position{};
  std::uint64_t fingerprint = 0;  // of the changes up to it
  double clock = kNoClock;
  std::uint64_t bad_lines = 0;

  [[nodiscard]] bool follows_same_changes(Bookmark const& other) const {
    return position == other.position && fingerprint == other.fingerprint;
  }
};

struct Manifest {
  std::uint64_t generation = 0;  // counts a folder's checkpoints, from 1
  bool directed = false;
  bool weighted = false;
  std::optional<double> window;
  Counts counts;
  Bookmark graph;                 // its end
  std::vector<Bookmark> streams;  // the end of each that has ended, and last the checkpoint's own place
  std::vector<Seal> parts;        // one for each rank that wrote it
  // If the checkpoint stems from one of release 0.1.0, that one's position. See migration.hpp.
  std::optional<Position> first_release_until{};
  bool is_migrated = false;                // it was made before names had a rule and files an order
  std::vector<ClockReset> clock_resets{};  // in order
  bool drop_isolated = false;
  Repeat repeat = Repeat::last;
  KeptTimes kept = KeptTimes::none;  // under a window, the latest times whatever this says
  bool is_repeat_chosen = true;      // or else the run's analyses have picked it
  bool has_repeated_event = false;
  double least_weight = WeightLimits::kAny;  // in files
  RunOptions options{};                      // of which only those with a scope beyond the run are stored
  // Of the graph, and then of each stream. A source that has given no change has none.
  std::vector<std::optional<Reading>> readings{};
  Offsets offsets{};
  std::vector<Seal> memories{};  // one for each rank, or none. Their files are numbered on from the parts

  [[nodiscard]] std::size_t files() const { return parts.size() + memories.size(); }
  [[nodiscard]] Position position() const { return streams.back().position; }
  [[nodiscard]] bool is_empty() const { return position() == Position{} && graph.position == Position{}; }
};

// The terms of the block's changes in a fingerprint, which is the sum of those. So it depends on the changes'
// order, but not on which rank read them. The changes follow the position `base`.
void fingerprint_terms(ChangeBlock const& block, Position base, bool with_times,
                       std::vector<std::uint64_t>& terms);

Seal write_manifest(std::string path, Manifest const& manifest);
Manifest read_manifest(std::string path);

// Throws Error: the run's checkpoint does not go with its options or inputs.
[[noreturn]] void refuse_checkpoint(RunOptions const& options, std::string const& reason);
// For a resume: gives each option that is left out the checkpoint's value.
void take_stored_options(Manifest const& manifest, RunOptions& options);
// After that: whether the options still say the same of the lines, so that the stored readings stand.
bool has_same_reading_options(Manifest const& manifest, RunOptions const& options);

}  // namespace freshet
