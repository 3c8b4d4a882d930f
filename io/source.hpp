// Where changes come from: files, pipes, sockets and generators, read a piece at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/error.hpp>
#include <freshet/io.hpp>
#include <freshet/options.hpp>

#include "io/transport/offsets.hpp"
#include "io/weight_guard.hpp"
#include "partition/change.hpp"

namespace freshet {

// Stands among a run's streams for the changes that a host program pushes.
inline constexpr char const* kPushed = "push://";

inline constexpr std::string_view kTcp = "tcp://";
inline constexpr std::string_view kKafka = "kafka://";

// Such a source never ends, and no line of it depends on the one before.
inline bool has_many_senders(std::string_view location) {
  return location.starts_with(kTcp) || location.starts_with(kKafka);
}

// What to open, and what the run expects of it.
struct SourceSpec {
  enum class Role { graph, stream };

  Role role = Role::stream;
  std::string location;  // a path, `-`, `tcp://...`, `kafka://...` or `rmat:...`
  std::string format;    // empty: told from the name and the first lines
  std::string columns;   // as for --columns; empty: from the format or a header
  // The run's direction, once it is known. A symmetric file gives a directed run both arcs.
  std::optional<bool> directed;
  std::string graph_location;  // the run's --graph, which an `rmat:` stream continues
  bool wants_times = false;    // a time that cannot be read is a bad line, and not just missing
  // A time further than this ahead of the clock is a bad line. `clock` is where earlier sources left it.
  std::optional<double> max_time_jump;
  std::optional<double> clock;
  std::optional<bool> skips_bad_lines{};  // as the option says; see skips()
  std::optional<double> window{};
  bool wants_weights = false;
  std::string_view needs_times_for{};  // an option that makes a source without times an error
  bool where_may_not_apply = false;    // to a starting graph, since it may be meant for the streams
  // The window, or else the step: a time further ahead than this would do harm, if it is wrong.
  std::optional<double> reach{};
  bool keeps_times = false;         // each insertion's, for paths in time order
  bool keeps_text = false;          // of each piece, since its lines may yet turn out bad
  bool has_comments_given = false;  // so that no comment is suspected of being an edge
  std::string kafka_config{};

  // What the options say of the reading. The judge starts from it.
  Reading given{};
  // What an earlier opening or an earlier run has decided. It stands, unless the text has another header now.
  std::optional<Reading> decided{};
  // That of the stream before it. A later part of the same table need not repeat the header.
  std::optional<Reading> previous{};
  // Changes what the judge decides of a file, for a checkpoint of a release that read it differently.
  std::function<void(Reading&, SourceSpec const&)> migrate{};

  // Whether each piece is to have its `change_lines`.
  [[nodiscard]] bool wants_lines() const { return wants_times || location.starts_with(kKafka); }
  // Whether a run goes on past its bad lines. Then many lines that agree on a far time move the clock.
  [[nodiscard]] bool skips(bool is_live) const {
    return skips_bad_lines.value_or(is_live && role == Role::stream);
  }
};

// Whether the times decide anything. Otherwise they only set the clock that events give.
[[nodiscard]] inline bool needs_times(RunOptions const& options) {
  return options.window || options.max_time_jump || options.tick || options.step || options.keep_times ||
         options.order == LineOrder::time;
}

// As far as the options say.
SourceSpec spec_for(RunOptions const& options, SourceSpec::Role role, std::string const& location);

struct SourceTraits {
  std::optional<bool> directed;       // what the format declares
  bool live = false;                  // changes come when they come: a pipe, a terminal or a socket
  bool divisible = false;             // several readers can share it; see Source::divide
  std::uint64_t bytes = 0;            // of a file, so that readers can tell that they see the same one
  std::uint64_t listed_vertices = 0;  // that a header declares, and that take no room in the file
};

// One of `count` readers of a source.
struct Share {
  int index = 0;
  int count = 1;
};

// A line that gave no change.
struct Fault {
  enum class Kind {
    bad_line,   // ends the run, unless bad lines are skipped
    wild,       // by its time: skipped and counted, unless the run is told to stop at bad lines
    discarded,  // always skipped and counted: the cut-off last line of a sender
    doubtful,   // its changes are still there, until HeavyTotal::settle decides
    fatal,      // nothing after it can be read: a cut-off archive, a failed read
  };

  Kind kind = Kind::bad_line;
  std::uint64_t line = 0;            // from 1 within the piece; 0 if no line is to blame
  std::uint64_t changes_before = 0;  // within the piece
  std::string cause{};               // without the file or the line
  std::string text{};                // the line, without its end
  std::uint64_t changes = 0;         // of a doubtful one: how many it gave,
  double heavy = 0;                  // and what those add to the HeavyTotal
};

// What a parser throws for a line that is not just bad.
struct WildTime : Error {
  using Error::Error;
};
struct FatalLine : Error {
  using Error::Error;
};

// Something to tell the user about a line.
struct LineNotice {
  std::uint64_t line = 0;  // as for a Fault
  std::uint64_t changes_before = 0;
  std::string text;
};

// Some tens of thousands of changes at most for each writer, so that they stay in the cache.
struct Piece {
  ChangeBlock block;
  std::uint64_t lines = 0;    // all that the piece covers, headers and comments too
  std::uint64_t records = 0;  // those that a header's declared count is about
  std::uint64_t comments = 0;
  std::uint64_t left_out = 0;        // by --where
  std::vector<Fault> faults;         // in order; reading goes on past all but a fatal one
  std::vector<std::string> notices;  // for the user; the same text is shown once for a source
  std::vector<LineNotice> line_notices;
  std::vector<std::uint32_t> change_lines;  // the line of each change, if the spec wants them
  std::string text;                         // its lines, if they may yet turn out bad for their times
  bool last = false;                        // this reader has no more; further reads give empty last pieces
  WeightLimits limits{};                    // set by whoever asks for the piece

  // Keeps this many changes, and what is said of the lines before the last of them.
  void cut(std::uint64_t changes);
  // How many of its first lines are used up by so many changes. All, if it has no `change_lines`.
  [[nodiscard]] std::uint64_t lines_of(std::uint64_t changes) const;
  // The latest of its times, or kNoClock.
  [[nodiscard]] double latest_time() const;
  void clear() {
    block.clear();
    faults.clear();
    notices.clear();
    line_notices.clear();
    change_lines.clear();
    text.clear();
    lines = records = comments = left_out = 0;
    last = false;
  }
};

class ForkJoin;

class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual SourceTraits traits() const = 0;
  // Without its name and the run's direction. A live source knows it only once it has had its first lines.
  [[nodiscard]] virtual std::optional<Reading> reading() const = 0;

  // Makes this reader one of several, before its first read, if the source is divisible. The stream
  // is then every reader's first piece in the order of their indices, then their second, and so on.
  virtual void divide(Share /*share*/) {}

  // After that, and before the first read: these threads parse. Their number must be the same for all
  // readers.
  virtual void parse_on(ForkJoin& /*writers*/) {}
  // Then too, on all readers or none: pieces are to be small, since changes come due while one is read.
  virtual void keep_pieces_small() {}

  // Tells a source that was opened early where the clock stands, before its first read.
  virtual void set_clock(double /*clock*/) {}

  // For Kafka, before the first read: where an earlier run has left off.
  virtual void go_on_from(Offsets const& /*offsets*/) {}
  // For Kafka: so many lines of all its pieces have been taken. Returns the offsets that this has moved.
  virtual Offsets offsets_after(std::uint64_t /*lines*/) { return {}; }

  // When the run stops: whether it holds lines back. If so the next read gives them, and no others.
  virtual bool release_held() { return false; }

  // Overwrites `piece`. A live source returns as soon as it has a whole line, or with an empty piece
  // after about 50 ms. Faults in the data or in reading go into the piece.
  virtual void read(Piece& piece) = 0;

  // Throws Error if the records of all pieces, of all readers, are not what the header declared.
  virtual void check_complete(std::uint64_t /*records*/) const {}
};

// Throws UsageError for a wrong spec, and Error, naming the file, for one that cannot be opened or
// understood. Reads the head of a file. A live stream opens without waiting for a sender or a line.
std::unique_ptr<Source> open_source(SourceSpec const& spec);

// Of a length of time. Three times 0.3 is then what `0.9` is read as.
double multiple_of(double seconds, double count);

// Whether it can be read again from its start.
bool is_file(std::string const& location);

// How messages name a location: `-` is "standard input".
std::string display_name(std::string const& location);

}  // namespace freshet
