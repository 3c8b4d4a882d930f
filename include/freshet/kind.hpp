// What an analysis is to the engine, and what it hands back.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <freshet/keys.hpp>
#include <freshet/types.hpp>
#include <freshet/window.hpp>

namespace freshet {

class Round;

// How a round reads the graph.
enum class Mode { live, track, copy };
char const* name_of(Mode mode);

// The fields that an analysis adds to its `result` event. The same on every rank.
using Fact = std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>,
                          std::vector<std::int64_t>>;
using Facts = std::vector<std::pair<std::string, Fact>>;

// One rank's rows of a result. Vertices appear by name. The first column of numbers ranks the rows, unless
// another says that it does.
struct Column {
  std::string title;
  std::variant<std::vector<VertexId>, std::vector<std::int64_t>, std::vector<double>,
               std::vector<std::string>>
      cells;
  bool ranks = false;
  bool is_label = false;  // its numbers are no measure, so it never ranks
};
using Table = std::vector<Column>;

// News about a vertex, as a kernel gives it. Analysis::describe says what it means.
struct Alert {
  VertexId vertex;
  VertexId via = vertex;         // another that it is about, such as the next step of a path
  bool reaches = true;           // false if the vertex has left a set that the analysis watches
  Instant at{};                  // of its own change; with position 0, the round's
  double value = 0;              // any number that goes with it
  std::uint32_t steps = 0;       // of its path
  bool is_about_target = false;  // of the analysis itself, so that --alerts does not send it
};

// What an analysis says in an alert, besides the fields that all alerts have.
struct AlertDetails {
  // Those of its event, under names that no alert has anyway. An empty text and a NaN are null. At most one
  // is true or false, and it says whether the vertex is now in a set that the analysis watches.
  Facts fields;
  std::string words;  // for the console, after the vertex's name and before the path: "has a path"
};

// News about a vertex that need not be in the graph any more.
struct NamedAlert {
  std::string vertex;
  bool reaches;
  Instant at;             // with position 0, the round's
  std::uint64_t variant;  // tells apart those about one vertex at one position
  AlertDetails details;
};

struct PathStep {
  VertexId vertex;
  double time;  // of the edge to the next step
  double weight = 1;
};

// All methods are collective.
class Analysis {
 public:
  virtual ~Analysis() = default;

  // A whole round, on whatever rows its mode gives.
  virtual Facts compute(Round& round) = 0;
  // A tracker's later rounds: goes on from the round before, around Round::changes().
  virtual Facts update(Round& round) { return compute(round); }
  // The rows of the round just computed. Asked for only when someone wants to see them.
  virtual Table table(Round& round) = 0;
  // Local. False if it decides edges in a way of its own, and its result can be checked without them.
  [[nodiscard]] virtual bool has_witness() const { return true; }
  // Local: whether it calls Round::give_alerts.
  [[nodiscard]] virtual bool has_alerts() const { return false; }
  // Local: whether each comes at its own change. Otherwise they tell how a result differs from the last.
  [[nodiscard]] virtual bool is_exact() const { return false; }
  // On rank 0, for each alert. `via` is the name of that vertex, or empty if the alert's has left the set.
  // Where a vertex has left by being dropped from the graph, only `reaches` is known, and `value` is NaN.
  [[nodiscard]] virtual AlertDetails describe(Alert const& /*alert*/, std::string const& /*via*/) const {
    return {{}, "gives an alert"};
  }
  // Local, before its first round. It takes the place of one of its kind, since the vertices are numbered
  // anew.
  virtual void go_on_from(Analysis& /*earlier*/) {}

  // Both are local, and for one that reads the tape or remembers. Between two rounds: what it knows and the
  // graph does not.
  [[nodiscard]] virtual std::string learnt() const { return {}; }
  // Before its first round, for what each rank of an earlier run had learnt. It keeps what is `rank`'s now.
  virtual void recall(std::string_view /*learnt*/, Rank /*rank*/, int /*ranks*/) {}
  // After that, if the earlier run has gone on past its checkpoint, and may have given further results.
  virtual void allow_for_lost_rounds() {}
};

// What an analysis is made from. It takes its own keys out of `keys`.
struct Setup {
  Keys& keys;
  Mode mode;
  std::function<std::vector<std::string>(std::string const& path)> read_names;  // one a line
  // Add the vertices that the keys name. The run ends with a notice for each that never existed.
  std::vector<std::string> named{};
  Needs needs{};
  // Once it has, an analysis that needs amounts and has not read weights so far is made again.
  bool graph_has_weights = false;
  // The name of the vertex that a key's value stands for, by the run's --names. read_names gives them so
  // already.
  std::function<std::string(std::string const&)> spell = std::identity();
  std::optional<Window> window{};
  bool history = false;  // whether all its rounds go into one file, and so need the same columns
  // Set these if it calls Round::give_rows: the titles of those rows. Its results then have no files.
  std::vector<std::string> columns{};
};

using MakeAnalysis = std::unique_ptr<Analysis>(Setup& setup);

struct Kind {
  std::string name;
  std::vector<Mode> modes;  // the first is the default
  std::function<MakeAnalysis> make;
  std::string summary;            // for --help
  std::string why_not_live;       // where reading the live graph would be invalid
  bool finite = false;            // a number that is not finite is an error, and no result
  bool ignores_weights = false;   // unless it is given weighted=
  std::string tracking_key{};     // if that is given, the mode defaults to track
  std::string fact_in_history{};  // a number without which the rows of two rounds cannot be compared
  bool takes_ignore = false;      // the key ignore=, which hides edges from its rows and its changes
};

std::vector<Kind> const& built_in_kinds();

}  // namespace freshet
