// The graph at every position of a stream, kept the plain way: as the intervals that each edge lived.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <freshet/types.hpp>
#include <freshet/window.hpp>

namespace freshet::verify {

using Vertex = std::uint32_t;
inline constexpr Vertex kNobody = std::numeric_limits<Vertex>::max();

struct Edge {
  Vertex source = 0;
  Vertex target = 0;
  double weight = 1;
};

// What tells one edge from another.
enum class Ends : std::uint64_t {};

constexpr Ends ends_of(Vertex source, Vertex target, bool directed) {
  if (!directed && source > target) return ends_of(target, source, directed);
  return Ends{std::uint64_t{source} << 32 | target};
}

// An undirected edge is listed once, either way round.
struct Graph {
  bool directed = false;
  std::vector<std::string_view> names;
  std::vector<Edge> edges;

  [[nodiscard]] Vertex size() const { return static_cast<Vertex>(names.size()); }
  [[nodiscard]] Ends ends(Edge const& edge) const { return ends_of(edge.source, edge.target, directed); }
  [[nodiscard]] std::string spell(Edge const& edge) const;

  // Calls visit(from, to) for each way that an edge can be followed.
  template <class Visit>
  void for_each_arc(Visit visit) const {
    for (Edge const& edge : edges) {
      visit(edge.source, edge.target);
      if (!directed) visit(edge.target, edge.source);
    }
  }
};

// An edge that came, went or changed its weight within a span.
struct Doubt {
  Vertex source = 0;
  Vertex target = 0;
  bool lasting = false;         // it was present throughout, so only its weight is in doubt
  std::vector<double> weights;  // all that it had

  [[nodiscard]] Edge edge() const { return {source, target, weights.front()}; }
};

// The graphs that a span of positions allows: the steady edges, and any choice about each doubt.
struct Allowed {
  Graph steady;
  std::vector<Doubt> doubts;

  [[nodiscard]] Graph least() const;  // the edges that all of them have
  [[nodiscard]] Graph most() const;   // the edges that any of them has
};

struct Edit {
  Op op = Op::insert;
  std::string source;
  std::string target;
  double weight = 1;
  double time = kNoTime;
  bool is_event = false;  // see Repeat
};

// As in the summary event. The first six count the stream only.
struct Counters {
  std::uint64_t inserted = 0;
  std::uint64_t deleted = 0;
  std::uint64_t expired = 0;
  std::uint64_t repeated = 0;
  std::uint64_t absent = 0;
  std::uint64_t loops = 0;
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  std::uint64_t ticks = 0;

  friend bool operator==(Counters const&, Counters const&) = default;
};

// An edge came, went, or got another weight or other times.
struct Transition {
  std::uint64_t position = 0;
  Edge edge;
  bool present = false;
  double latest = kNoTime;    // of its times
  double added = kNoTime;     // to them
  double horizon = kNoClock;  // those up to here have left the window
};

// An insertion of the stream.
struct Line {
  std::uint64_t position = 0;
  Vertex source = 0;
  Vertex target = 0;
  double time = kNoTime;
  bool counts = true;  // unless it is a loop, or too old for the window
};

struct Rules {
  bool directed = false;
  std::optional<Window> window;
  bool drop_isolated = false;
  Repeat repeat = Repeat::last;
  bool keeps_transitions = true;
  bool keeps_insertions = true;  // among them, the coming and leaving of each time
  bool keeps_lines = false;
};

class Tally;

// Vertices are numbered in the order in which they came to exist.
class History {
 public:
  explicit History(bool directed, std::optional<double> window = {}, bool drop_isolated = false)
      : History(Rules{directed, window, drop_isolated}) {}
  explicit History(Rules const& rules);

  void load(Edit const& edit);     // part of the starting graph; before any append
  void append(Edit const& edit);   // the change at the next position
  void reset_clock(double after);  // unsets it, and the edges with a later time than that expire
  // A copy for reading, in which these vertices have never had an edge. A subnet stands for its addresses.
  [[nodiscard]] History without(std::vector<std::string> const& names) const;

  [[nodiscard]] bool directed() const { return directed_; }
  [[nodiscard]] bool drops_isolated() const { return drop_isolated_; }
  [[nodiscard]] bool keeps_insertions() const { return keeps_insertions_; }
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] std::optional<double> clock() const { return clock_; }
  [[nodiscard]] std::optional<double> clock_at(std::uint64_t position) const;
  [[nodiscard]] std::vector<Transition> const& transitions() const { return transitions_; }
  [[nodiscard]] std::vector<Line> const& lines() const { return lines_; }
  [[nodiscard]] std::optional<Window> const& window() const { return window_; }
  [[nodiscard]] bool has_reset_clock() const { return has_reset_clock_; }
  // Whether without() has made it.
  [[nodiscard]] bool is_narrowed() const { return is_narrowed_; }
  [[nodiscard]] std::string const& name(Vertex v) const { return names_[v]; }
  [[nodiscard]] Counters const& counters() const { return counters_; }

  // The stream's lines that were too old for the window when they came.
  [[nodiscard]] std::uint64_t too_old() const { return too_old_; }
  [[nodiscard]] Vertex find(std::string const& name) const;  // or kNobody
  // Those of these names, and in these subnets, in order.
  [[nodiscard]] std::vector<Vertex> find_all(std::vector<std::string> const& names) const;
  // With those that are isolated, even if they are dropped.
  [[nodiscard]] Vertex vertices_at(std::uint64_t position) const;
  // Whether the edge was present at some position of first..last.
  [[nodiscard]] bool had_edge(Vertex source, Vertex target, std::uint64_t first, std::uint64_t last) const;
  // The graphs that first..last allows, over the vertices at `last`. Its names point into this history.
  [[nodiscard]] Allowed allowed(std::uint64_t first, std::uint64_t last) const;

 private:
  static constexpr std::uint64_t kNever = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::size_t kNoLife = std::numeric_limits<std::size_t>::max();

  // An edge with one weight, present at the positions from..until-1.
  struct Life {
    Edge edge;
    std::uint64_t from = 0;
    std::uint64_t until = kNever;
    std::size_t earlier = kNoLife;  // the same edge's life before this one

    [[nodiscard]] std::uint64_t positions_within(std::uint64_t first, std::uint64_t last) const;
  };

  struct Latest {
    std::size_t life = kNoLife;
    double time = kNoTime;
  };

  using Deadline = std::pair<double, Ends>;

  void apply(Edit const& edit);
  Vertex make_vertex(std::string const& name);
  void insert(Vertex source, Vertex target, Edit const& edit);
  void set(Latest& latest, Transition const& next);
  void set_clock(std::optional<double> clock);
  bool remove(Ends ends);
  void expire(double horizon);
  void count_ends(Edge const& edge, int change);
  [[nodiscard]] bool present(Latest const& latest) const;

  bool directed_;
  std::optional<Window> window_;
  bool drop_isolated_;
  Repeat repeat_;
  bool keeps_transitions_;
  bool keeps_insertions_;
  bool keeps_lines_;
  bool has_reset_clock_ = false;
  bool is_narrowed_ = false;
  std::vector<Line> lines_;
  std::uint64_t too_old_ = 0;
  std::shared_ptr<Tally> tally_;  // null unless insertions count one by one; copied before it is changed
  std::vector<std::pair<std::uint64_t, std::optional<double>>> clocks_;  // from each of these positions on
  std::vector<Transition> transitions_;
  std::optional<double> clock_;
  std::uint64_t position_ = 0;
  Counters counters_;
  std::unordered_map<std::string, Vertex> numbers_;
  std::vector<std::string> names_;
  std::vector<std::uint64_t> births_;
  std::vector<std::int64_t> degrees_;
  std::vector<Life> lives_;  // ordered by `from`
  std::unordered_map<Ends, Latest> latest_;
  std::priority_queue<Deadline, std::vector<Deadline>, std::greater<>> deadlines_;
};

}  // namespace freshet::verify
