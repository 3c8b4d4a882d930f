// What a run reports. Times are seconds from the start of the stream, but `clock` is the data's own time.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <freshet/io.hpp>
#include <freshet/kind.hpp>
#include <freshet/options.hpp>
#include <freshet/types.hpp>

namespace freshet {

char const* version();

inline std::optional<double> if_set(double clock) {
  return clock == kNoClock ? std::nullopt : std::optional(stated_clock(clock));
}

struct StartEvent {
  RunOptions options;
  int ranks;
  bool directed;
  Position position;
  std::vector<std::string> labels;
  std::string directory;  // that relative paths are from
  std::string http;       // HOST:PORT, with the port that the server got
  std::vector<ClockReset> clock_resets{};
  std::vector<Reading> sources{};        // but for live ones, which have yet to give a line
  std::optional<double> least_weight{};  // other than 0, that a line of a file may have
  bool has_times = false;                // the store keeps its edges' times, so that paths can give them
};

struct IngestEvent {
  double time;
  Position position;
  double lag;
  std::optional<double> clock{};
  double longest_lag = 0;   // since the event before
  std::uint64_t bytes = 0;  // resident, over all ranks
};

// The highest rows of a result, as text.
struct Leaders {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

struct ResultEvent {
  std::string analysis;
  std::string kind;
  Mode mode;
  std::uint64_t round;
  Position first;
  Position last;
  bool final;
  double start;
  double seconds;
  Facts facts;
  Leaders leaders;                // of a final result that has numbers
  std::optional<double> clock{};  // at `first`
};

// An Alert with names for its vertices, and with what its analysis has said of it.
struct AlertEvent {
  std::string analysis;
  std::string vertex;
  bool reaches;  // the vertex has entered the set that the analysis watches, and not left it
  std::optional<std::string> via;  // if it has
  bool initial;
  Position position;
  double latency;
  std::optional<double> clock{};
  std::vector<std::string> path{};
  std::vector<std::optional<double>> times{};  // of its edges
  AlertDetails details{};
  std::uint64_t digest = 0;  // the second half of its id
  bool is_about_target = false;
  std::vector<double> weights{};  // of the path's edges, if the graph has any

  // The same for the same alert in any run, and another for any other.
  [[nodiscard]] std::string id() const;
};

struct TroubleEvent {
  enum class Kind { restart, error };
  Kind kind;
  std::string analysis;
  Position position;
  std::string message;
  std::optional<std::pair<Position, Position>> missed{};  // the first and the last, by an exact tracker
};

struct CheckpointEvent {
  double time;
  Position position;
  std::uint64_t bytes;
  double seconds;  // for which ingest stood still
  double save_seconds = 0;
  std::optional<double> clock{};
};

struct NoticeEvent {
  std::string message;
  // The label of an analysis that has been added or removed, if that is the news.
  std::string added{};
  std::string removed{};
  // How a live source is read, if that is the news. In JSON it is a `source` event.
  std::optional<Reading> source{};
  // How an edge's insertions give its weight from now on, if that is the news.
  std::optional<Repeat> repeat{};
};

// Over the ranks.
template <class T>
struct Spread {
  T least;
  T most;
  T sum;

  static Spread of(T value) { return {value, value, value}; }
  Spread operator+(Spread const& other) const {
    return {std::min(least, other.least), std::max(most, other.most), sum + other.sum};
  }
};

struct Summary {
  Position position;
  bool stopped;  // before its end, by a signal or --max-time
  Counts counts;
  std::uint64_t bad_lines;
  Spread<std::uint64_t> vertices;
  Spread<std::uint64_t> edges;
  Spread<std::uint64_t> ghosts;
  Spread<std::uint64_t> peak_bytes;
  Spread<std::uint64_t> sent_bytes;
  Spread<std::uint64_t> sent_messages;
  double load_seconds;
  double ingest_seconds;
  double longest_batch_seconds;
  // Where the time went. The last two add up all analyses.
  Spread<double> parse_seconds;
  Spread<double> route_seconds;
  Spread<double> apply_seconds;
  Spread<double> sweep_seconds;
  Spread<double> halo_seconds;
  std::uint64_t failed_analyses;
  double longest_pause = 0;
  std::optional<double> clock{};
  double longest_lag = 0;
  double run_seconds = 0;
  std::string doubt{};  // about the whole run, if there is one
};

using Event = std::variant<StartEvent, IngestEvent, ResultEvent, AlertEvent, TroubleEvent, CheckpointEvent,
                           NoticeEvent, Summary>;

// Gets every event, in order, on rank 0 and on a thread of its own. If it throws, the run ends.
using Listener = std::function<void(Event const&)>;

// One line of JSON, with its line end.
std::string to_json(Event const& event);
void append_json(Event const& event, std::string& lines);

}  // namespace freshet
