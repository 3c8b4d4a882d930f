// What every text format shares. Its judge makes a Reading of the options and the first lines, and its parser
// follows that Reading, and guesses nothing.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"
#include "io/transport/bytes.hpp"

namespace freshet {

inline constexpr std::size_t kLongestLine = 1 << 20;  // bytes
inline constexpr std::size_t kLongestRow = 1 << 28;   // the same, where a line lists all neighbours
inline constexpr std::uint64_t kMostDeclaredVertices = 1U << 31;  // that a header may declare
inline constexpr std::uint64_t kMostDeclaredEdges = std::uint64_t{1} << 48;

// Every change of a stream takes a position, and a listed vertex is no change.
inline constexpr std::string_view kStreamListsNoVertices =
    "a stream makes only vertices that have an edge; load the file with --graph to get all that it lists";

// Throws Error if a header declares more `things` than the limit.
void check_declared(std::uint64_t count, std::uint64_t limit, std::string_view things);

// The options that settle what is unclear about a source, for messages.
std::string_view columns_option(SourceSpec const& spec);
std::string_view format_option(SourceSpec const& spec);

// For a format whose columns are fixed: throws UsageError if the spec has some.
void refuse_columns(SourceSpec const& spec, std::string_view format);

// For one without columns to test: the same if it has --where.
void refuse_where(SourceSpec const& spec, std::string_view format);

// For one whose sources and targets are the same vertices: the same under --names two-sets.
void refuse_two_sets(SourceSpec const& spec, std::string_view format);

// For one without times: the same if an option needs them.
void refuse_times(SourceSpec const& spec, std::string_view format);

// The first lines of a text. A format takes its header off the front.
struct Head {
  SourceSpec const& spec;
  std::string_view text;
  std::uint64_t line = 0;      // the number of the last one taken
  bool whole = false;          // no more text follows
  std::uint64_t comments = 0;  // among those taken
  bool is_feed = false;        // of a live stream, whose lines come one by one

  // Puts back all that has been taken of `all`.
  void rewind(std::string_view all) { text = all, line = comments = 0; }
  // Takes lines up to one that is not blank and starts with none of `marks`, and returns that one.
  std::optional<std::string_view> take_content(std::string_view marks = "#%");
};

// The lines that are no comments, as many as a judge looks at.
inline constexpr std::size_t kSampleLines = 4096;
std::vector<std::string_view> first_lines(Head head, std::string_view marks);

// What a file's header states.
struct Declared {
  std::optional<bool> directed;
  std::uint64_t vertices = 0;  // 1 to this exist, with or without edges
  std::optional<std::uint64_t> records;
  std::string_view records_are = "edges";
  bool divisible = true;  // a line means the same without those before it
  std::vector<std::string> notices;
};

class Format {
 public:
  virtual ~Format() = default;

  // Adds whole lines to `piece`, as changes or faults.
  void parse(std::string_view text, std::size_t longest_line, Piece& piece);
  // After the last line of an undivided text. Throws Error if the text must not end here.
  virtual void finish() const {}

  // The reading that it follows now, if a later header has replaced the one that it was opened with.
  [[nodiscard]] virtual Reading const* later_reading() const { return nullptr; }

  Declared declared;

 protected:
  // Throws Error for a bad line. The changes that it has added by then are taken back.
  virtual void parse_line(std::string_view line, Piece& piece) = 0;
  // After that: all lines of the row that `line` has ended.
  [[nodiscard]] virtual std::string_view row_ending_with(std::string_view line) const { return line; }
  // May take lines off the front of `text`, if it can do faster what parse_line would do.
  virtual void parse_plain(std::string_view& /*text*/, Piece& /*piece*/) {}
};

// Whether the line is neither blank nor a comment, which is counted.
bool has_content(std::string_view line, std::string_view marks, std::uint64_t& comments);

// Sets the weight or the time of the block's next change. A block has none until one is not `usual`.
inline void add_value(ChangeBlock const& block, std::vector<double>& values, double value, double usual) {
  if (value == usual) return;
  if (values.size() != block.changes.size()) values.resize(block.changes.size(), usual);
  values.push_back(value);
}

inline void add_change(ChangeBlock& block, Change change, double weight = 1, double time = kNoTime) {
  add_value(block, block.weights, weight, 1);
  add_value(block, block.times, time, kNoTime);
  block.changes.push_back(change);
}

// Makes the weights and the times, where there are any, as many as the changes.
void level(ChangeBlock& block);

// Judges and openers give nothing if the head ends too early. They throw Error, about the line last taken, if
// it is wrong or unclear.
using Judge = std::optional<Reading>(Head& head);
Judge judge_table;  // tells an edge list from CSV and from an adjacency list
Judge judge_edge_list;
Judge judge_csv;
Judge judge_tsv;
Judge judge_json_lines;
Judge judge_zeek;
Judge judge_konect;

// Takes the header off `head`, and makes the parser of what follows.
using Opener = std::unique_ptr<Format>(Reading const& reading, Head& head);
Opener open_format;  // whichever the reading names
Opener open_table;
Opener open_json_lines;
Opener open_zeek;
Opener open_konect;
Opener open_adjacency;
Opener open_matrix_market;
Opener open_metis;
Opener open_dimacs;

// Whether a Zeek log has, from that byte on, a `#fields` line other than this one.
bool has_other_zeek_fields(File const& file, std::uint64_t from, std::string_view header);

struct TextFormat {
  std::string_view name{};  // empty if the text has to tell
  std::size_t longest_line = kLongestLine;
};

// What the spec's format or its file's name says. Throws UsageError for an unknown format.
TextFormat text_format(SourceSpec const& spec);

// How to read a text that starts so: as the spec has it decided, or else as its format's judge says.
std::optional<Reading> reading_of(TextFormat format, Head& head);

}  // namespace freshet
