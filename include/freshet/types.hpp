// The values of the model: positions, ranks, vertices and changes, as types that cannot be mixed up.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <freshet/name.hpp>

namespace freshet {

// A change's number in the stream, from 1. Position 0 is the starting graph.
enum class Position : std::uint64_t {};
constexpr std::uint64_t number(Position position) { return static_cast<std::uint64_t>(position); }
constexpr Position operator+(Position position, std::uint64_t changes) {
  return Position{number(position) + changes};
}
constexpr std::uint64_t operator-(Position later, Position earlier) {
  return number(later) - number(earlier);
}

enum class Rank : std::int32_t {};
constexpr int number(Rank rank) { return static_cast<int>(rank); }
inline constexpr Rank kRoot{0};

inline Rank owner_of(std::uint64_t hash, int ranks) {
  return static_cast<Rank>(scale(static_cast<std::uint32_t>(hash >> 32), ranks));
}
inline Rank owner_of(Name name, int ranks) { return owner_of(name.hash(), ranks); }

struct Owned;

// A vertex as one rank knows it. Owned vertices count up from 0 and ghosts down from -1, in the order
// that they appeared. So one array serves both, and the hubs, which appear early, share its middle.
struct Vertex {
  std::int32_t index;

  [[nodiscard]] constexpr bool is_ghost() const { return index < 0; }
  [[nodiscard]] constexpr Owned owned() const;  // for one that is no ghost
  friend constexpr auto operator<=>(Vertex, Vertex) = default;
  friend constexpr bool operator==(Vertex, Vertex) = default;  // nvcc would not derive it
};

// A vertex that has its rows on this rank.
struct Owned {
  std::int32_t index;

  constexpr operator Vertex() const { return {index}; }
  friend constexpr auto operator<=>(Owned, Owned) = default;
  friend constexpr bool operator==(Owned, Owned) = default;
};

constexpr Owned Vertex::owned() const { return {index}; }

// The `ordinal`th ghost of a rank, from 0.
constexpr Vertex ghost(std::int32_t ordinal) { return {~ordinal}; }

// A rank holds fewer owned vertices than this, and fewer ghosts.
inline constexpr std::int32_t kMostVertices = 1 << 29;

// A vertex as every rank knows it, for the life of an Analysis.
struct VertexId {
  Owned index;
  Rank owner;

  friend constexpr auto operator<=>(VertexId, VertexId) = default;
  friend constexpr bool operator==(VertexId, VertexId) = default;
};

// Consecutive owned vertices, for a range-based `for`.
struct OwnedRange {
  struct Iterator {
    std::int32_t index;
    Owned operator*() const { return {index}; }
    void operator++() { ++index; }
    bool operator==(Iterator const&) const = default;
  };

  std::int32_t from;
  std::int32_t to;

  [[nodiscard]] Iterator begin() const { return {from}; }
  [[nodiscard]] Iterator end() const { return {to}; }
};

// The vertices that a rank had at some position.
struct Cover {
  std::int32_t owned = 0;
  std::int32_t ghosts = 0;

  [[nodiscard]] constexpr std::uint32_t size() const { return static_cast<std::uint32_t>(owned + ghosts); }
  [[nodiscard]] constexpr bool has(Vertex v) const {
    return static_cast<std::uint32_t>(v.index + ghosts) < size();
  }
  [[nodiscard]] constexpr OwnedRange all_owned() const { return {0, owned}; }
  bool operator==(Cover const&) const = default;
};

// Which of a vertex's rows. In an undirected graph they are one and the same.
enum class Side : std::uint8_t { out, in };
constexpr Side opposite(Side side) { return side == Side::out ? Side::in : Side::out; }

// A half came or went.
struct LoggedHalf {
  Owned row;
  Vertex neighbour;
  Side side;  // `out` throughout an undirected graph
  bool primary;
  bool inserted;
};

enum class Op : std::uint16_t {
  insert,
  remove,
  vertex,  // makes the source exist, as a file's list of vertices does; the target is the source
  tick,    // names no edge, and only moves the clock to its time
};

// The time of an edge that has none. It never expires.
inline constexpr double kNoTime = std::numeric_limits<double>::infinity();

// The clock before any line has had a time.
inline constexpr double kNoClock = -kNoTime;

// A position, and the stream's clock there.
struct Instant {
  Position position{};
  double clock = kNoClock;
};

// How an edge's insertions give its weight. An *event* is an insertion from a row that has a time and no op.
enum class Repeat {
  last,
  sum,
  min,
  max,
  events,  // an event adds to the weight, and any other insertion sets it
};
char const* spelling_of(Repeat repeat);
constexpr bool adds_up(Repeat repeat) { return repeat == Repeat::sum || repeat == Repeat::events; }

// What an analysis needs of a run, beyond which edges there are.
struct Needs {
  bool weights = false;     // it reads them
  bool times = false;       // each edge's latest
  bool insertions = false;  // and those of all its insertions in the window
  bool positions = false;   // a tracker's: every change, with its own position
  bool direction = false;
  bool amounts = false;        // it takes weights as amounts, which add up, once the graph has any
  bool lengths = false;        // it takes them as lengths, which do not
  bool nonnegative = false;    // it has no answer for a negative weight
  bool shows_weights = false;  // its alerts have paths, with the weights that the graph may have
  bool tape =
      false;  // an exact tracker's: every insertion by name. Checkpoints keep what it learns from them
  bool only_tape = false;    // and no row, so that it has no log
  bool shows_times = false;  // its copy has the edges' times, if the run keeps them
  bool remembers = false;    // without the tape: checkpoints keep what it has learnt by some recent round

  // Whether a tracker reads the log that has these details.
  [[nodiscard]] bool revisions() const { return weights || times || positions; }
  Needs operator+(Needs other) const {
    return {weights || other.weights,
            times || other.times,
            insertions || other.insertions,
            positions || other.positions,
            direction || other.direction,
            amounts || other.amounts,
            lengths || other.lengths,
            nonnegative || other.nonnegative,
            shows_weights || other.shows_weights,
            tape || other.tape,
            only_tape || other.only_tape,
            shows_times || other.shows_times,
            remembers || other.remembers};
  }
};

// What the changes did. Each is counted on one rank, so the ranks' counts add up.
struct Counts {
  std::uint64_t inserted = 0;
  std::uint64_t deleted = 0;
  std::uint64_t expired = 0;
  std::uint64_t repeated = 0;
  std::uint64_t absent = 0;
  std::uint64_t loops = 0;
  std::uint64_t ticks = 0;
  std::uint64_t late = 0;  // insertions that were too old for the window when they came

  Counts operator+(Counts const& other) const {
    return {inserted + other.inserted, deleted + other.deleted, expired + other.expired,
            repeated + other.repeated, absent + other.absent,   loops + other.loops,
            ticks + other.ticks,       late + other.late};
  }
};

// By --reset-clock-after: at `position` the clock was unset, and the edges with a time past `after` expired.
struct ClockReset {
  Position position;
  double after;
};

}  // namespace freshet
