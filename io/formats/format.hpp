// What every text format shares: reading the head of a file, then turning lines into changes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"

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

// For one without times: the same if an option needs them.
void refuse_times(SourceSpec const& spec, std::string_view format);

// The first lines of a text. A format takes its header off the front.
struct Head {
  SourceSpec const& spec;
  std::string_view text;
  std::uint64_t line = 0;      // the number of the last one taken
  bool whole = false;          // no more text follows
  std::uint64_t comments = 0;  // among those taken

  // Takes lines up to one that is not blank and starts with none of `marks`, and returns that one.
  std::optional<std::string_view> take_content(std::string_view marks = "#%");
};

// What a format knows from the head.
struct Declared {
  std::optional<bool> directed;
  std::uint64_t vertices = 0;  // 1 to this exist, with or without edges
  std::optional<std::uint64_t> records;
  std::string_view records_are = "edges";
  bool divisible = true;  // a line means the same without those before it
  bool has_times = false;
  std::optional<std::string> times_by{};  // if it has columns: a value of --columns that might find some
  std::vector<std::string> notices;
  Reading reading{};
};

class Format {
 public:
  virtual ~Format() = default;

  // Adds whole lines to `piece`, as changes or faults.
  void parse(std::string_view text, std::size_t longest_line, Piece& piece);
  // After the last line of an undivided text. Throws Error if the text must not end here.
  virtual void finish() const {}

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

// Each takes its header off `head`. They return null if the head ends before the header does, and throw
// Error, about the line last taken, if it is wrong or unclear.
using FormatReader = std::unique_ptr<Format>(Head& head);
FormatReader read_any;    // tells the format from the name and the head
FormatReader read_table;  // tells an edge list from CSV and from an adjacency list
FormatReader read_edge_list;
FormatReader read_csv;
FormatReader read_tsv;
FormatReader read_json_lines;
FormatReader read_zeek;
FormatReader read_konect;
FormatReader read_adjacency;
FormatReader read_matrix_market;
FormatReader read_metis;
FormatReader read_dimacs;

// Calls it, and names the format that it has made.
std::unique_ptr<Format> read_as(FormatReader* reader, Head& head);

struct TextFormat {
  FormatReader* reader = read_any;
  std::size_t longest_line = kLongestLine;
};

// What the spec's format or its file's name says. Throws UsageError for an unknown format.
TextFormat text_format(SourceSpec const& spec);

}  // namespace freshet
