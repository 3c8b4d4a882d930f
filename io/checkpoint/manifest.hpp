// What a checkpoint holds besides the graph, and which files hold that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <freshet/types.hpp>

#include "io/checkpoint/blocks.hpp"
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
  ClockHistory clock_history;
  bool drop_isolated = false;
  Repeat repeat = Repeat::last;
  KeptTimes kept = KeptTimes::none;  // under a window, the latest times whatever this says
  bool is_repeat_chosen = true;      // or else the run's analyses have picked it
  bool has_repeated_event = false;
  double least_weight = WeightLimits::kAny;  // in files
  std::string options{};                     // the others that a resume takes over, as a CBOR map

  [[nodiscard]] Position position() const { return streams.back().position; }
};

// A change's term in a fingerprint, which is the sum of those. So it depends on the changes' order, but
// not on which rank read them.
std::uint64_t fingerprint_term(ChangeBlock const& block, std::size_t index, Position position,
                               bool with_time);

Seal write_manifest(std::string path, Manifest const& manifest);
Manifest read_manifest(std::string path);

}  // namespace freshet
