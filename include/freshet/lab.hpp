// The validity lab, for testing an analysis. See docs/writing-an-analysis.md.
#pragma once

#include <compare>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/error.hpp>
#include <freshet/kind.hpp>
#include <freshet/rows.hpp>
#include <freshet/verify.hpp>

namespace freshet::lab {

using verify::Edit;
using Edits = std::vector<Edit>;

// From text like `a b; b c 2.5; - a b; d`: an edge, one with a weight, a deletion, a vertex alone. An edge
// may end with its time, as in `a b @5`.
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
  bool drop_isolated = false;
  Repeat repeat = Repeat::last;
  int writers = 1;  // on each rank. In Explorer::sample they overtake each other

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
  int writer = 0;  // applies the half, or else the next that has one left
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

struct Findings {
  std::size_t trials = 0;
  std::size_t disturbed = 0;            // those in which a half landed between two reads of rows in a round
  std::optional<Trial> counterexample;  // the search ends at the first
};

struct Search {
  Edits changes;             // each is tried alone. Default: Explorer::single_changes()
  Edits earlier;             // these land after round 0, and the change then lands in round 1
  bool halves_apart = true;  // or else both land at one point
  // A half is tried only before the reads that can tell whether it has landed: on its rank, those of
  // an end's row or of the writer's progress. Any other point is as good as the next of these.
  bool prune = true;
};

class Lockstep;

// Looks for a schedule of changes under which an analysis gives a result that no allowed graph explains.
// Kokkos must be running (see KokkosRuntime). MPI need not be.
class Explorer {
 public:
  explicit Explorer(Experiment experiment);
  ~Explorer();

  [[nodiscard]] Experiment const& experiment() const { return experiment_; }

  // Every deletion, insertion and change of weight among the ends of the graph's edges, and an edge to a
  // new vertex. Vertices listed alone only make the graph larger.
  [[nodiscard]] Edits single_changes() const;

  // All one-change schedules: the two halves at every pair of points, in each order that writers can give.
  Findings explore(Search const& search = {});

  // Random streams of `length` changes over several rounds, in which each rank's writer has its own pace.
  Findings sample(std::size_t trials, std::size_t length, unsigned seed);

  Trial play(Schedule schedule);

 private:
  // Plays and counts. Once there is a counterexample, returns an empty trial, which has no points to try.
  Trial attempt(Schedule schedule, Findings& findings);
  void explore_order(Search const& search, Edit const& change, Rank leader, Findings& findings);
  Edits random_changes(std::size_t length, std::mt19937& random) const;
  Schedule random_schedule(Edits changes, std::size_t most_reads, std::mt19937& random) const;

  Experiment experiment_;
  std::unique_ptr<Lockstep> ranks_;
};

// A few indented lines: the graph, the changes, when they landed, the last result, and the verdict's reason.
std::string tell(Experiment const& experiment, Trial const& trial);

// A number for each vertex that has a row, by name.
using Values = std::map<std::string, double>;

// Accepts a result if, on some graph that its positions allow, `reference` gives its second column. It tries
// every such graph, so it suits the lab's few changes and not a long stream.
Check against(std::function<Values(verify::Graph const&)> reference, double tolerance = 1e-9);

// ---- The model's two theorems, shown by trials that the explorer finds.

// An algorithm for one rank that is right on a quiet graph, and invalid on a changing one.
// Its kind bears the name of the analysis that it imitates, whose checker judges it.
struct Invalid {
  std::string title;
  std::string flaw;
  Kind kind;
  bool weighted = false;  // it needs a directed graph with weights, and starts at the vertex `a`
};

std::vector<Invalid> const& invalid_algorithms();

struct Exhibit {
  Experiment experiment;
  Trial trial;
  std::size_t trials;  // that it took to find
};

// One change, landing whole, under which no allowed graph explains the result. Tries ever larger graphs.
std::optional<Exhibit> expose(Invalid const& algorithm);

// A deletion and then an insertion under which a built-in analysis gives a result that is valid for
// first..last, and right at no one position.
std::optional<Exhibit> find_valid_but_never_true(std::string const& analysis);

}  // namespace freshet::lab
