// What a run's events.jsonl says.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <freshet/types.hpp>
#include <freshet/verify.hpp>

#include "io/source.hpp"

namespace freshet::verify {

// From the start event.
struct Inputs {
  RunOptions options;                              // with absolute paths, and with `repeat` as the run ended
  std::vector<std::optional<Reading>> readings{};  // of the sources in order, up to the first live one
  std::vector<ClockReset> clock_resets{};
  double least_weight = WeightLimits::kAny;
  bool has_times = true;  // for the edges of paths
  bool is_migrated = false;
};

// The lab's alerts state none.
struct StatedClock {
  bool is_stated = false;
  std::optional<double> value;

  [[nodiscard]] bool contradicts(std::optional<double> truth) const {
    return is_stated && value != (truth ? stated_clock(*truth) : truth);
  }
};

struct Round {
  std::uint64_t number = 0;
  Claim claim;                    // without rows, but for those of `cycles` and `bursts` once they are read
  std::size_t alerts_so_far = 0;  // of its analysis; a round's alerts come before its result
  bool kept = false;              // its rows are in a file
  StatedClock clock{};

  [[nodiscard]] std::string spell() const;  // as in "round 3 (positions 40..45)"
};

struct Alert {
  std::string vertex;
  bool reaches = false;  // or is above
  std::string via;
  bool initial = false;
  std::uint64_t position = 0;
  StatedClock clock{};
  std::vector<std::string> path{};
  std::vector<double> times{};
  bool has_times = true;  // unless the run has said that it keeps none
  std::optional<double> degree{};
  std::vector<double> weights{};
  bool may_lack_weights = false;  // as a release's did
  Facts own{};                    // the fields of one of `bursts`
};

// Positions that an exact tracker has not seen.
struct Missed {
  std::uint64_t first;
  std::uint64_t last;
};

struct Analysis {
  std::string label;
  std::vector<Round> rounds;
  std::vector<Alert> alerts;
  std::optional<std::string> failure;
  bool removed = false;
  std::vector<Missed> missed{};
  std::uint64_t resumed_at = 0;  // if a crash cut it short, and the next run began past its last round

  [[nodiscard]] bool ended() const { return !rounds.empty() && rounds.back().claim.final; }
};

struct Summary {
  std::uint64_t changes = 0;
  bool stopped = false;
  std::map<std::string, std::uint64_t> counts;
  StatedClock clock{};
};

// Those since the last start event.
struct Events {
  Inputs inputs;
  std::vector<Analysis> analyses;
  std::vector<Analysis> cut_short;  // exact ones of the runs before, with their `resumed_at`
  bool brief = false;               // some rounds have no event
  std::optional<Summary> summary;
  std::uint64_t furthest = 0;          // the last position that the run is known to have reached
  std::uint64_t earlier_results = 0;   // before that start event
  std::uint64_t replaced_results = 0;  // of analyses whose label another was given later
};

// Throws Error, naming the file and line. A last line that was cut off counts as never written.
Events read_events(std::string const& path);

}  // namespace freshet::verify
