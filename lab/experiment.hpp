// What the lab is given, and what it records of one run.
#pragma once

#include <compare>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/catalog.hpp"
#include "kernels/primitives/probe.hpp"
#include "verify/claim.hpp"

namespace freshet::lab {

using verify::Edit;
using Edits = std::vector<Edit>;

// From text like `a b; b c 2.5; - a b; d`: an edge, one with a weight, a deletion, a vertex alone.
Edits edits(std::string const& text);

using Check = std::function<verify::Verdict(verify::Claim const&, verify::History const&)>;

// An analysis on a starting graph. For one of your own, add its Kind and give a check for it.
struct Experiment {
  std::string analysis;  // as after -a
  Edits graph;
  bool directed = false;
  int ranks = 1;
  std::uint64_t log_limit = 1024;
  std::vector<Kind> kinds = built_in_kinds();
  Check check = verify::check;

  // The starting graph, and these changes after it.
  [[nodiscard]] verify::History history(Edits const& changes = {}) const;
};

// The instant before a read of the store. A round's reads are numbered over all ranks, in one order.
struct Point {
  static constexpr int kAfterAll = std::numeric_limits<int>::max();

  int round = 0;
  int read = 0;

  auto operator<=>(Point const&) const = default;
};

// A rank's writer does the next thing: it begins a batch, applies one half, or finishes the batch.
struct Step {
  Point point;
  Rank rank;
};

struct Schedule {
  Edits changes;
  std::size_t batch = 1;    // changes in each
  std::vector<Step> steps;  // in the order of their points
  int rounds = 1;           // and more while a tracker drops them
};

struct Read {
  Point point;
  Rank rank;
  std::optional<Probe::Moment> moment;  // none for a read of the writer's progress
  std::string row;
};

// A half was applied.
struct Landing {
  Point point;
  std::size_t change;  // in the schedule
  std::string row;
};

// One run of an experiment under a schedule. It ends at the first result that is not right.
struct Trial {
  Schedule schedule;
  std::vector<Read> reads;
  std::vector<Landing> landings;
  std::vector<verify::Claim> results;
  verify::Verdict verdict;  // on the last result, or `wrong` with the message of an analysis that failed
};

}  // namespace freshet::lab
