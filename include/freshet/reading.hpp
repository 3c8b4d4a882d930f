// How a source is read: all that has been decided from its options and its first lines.
//
// It is decided once. Checkpoints and the `start` event store it, and parsers, resumes and `verify` follow
// it. A new field needs a line in io/json.cpp, and a default that reads a source as it was read before.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace freshet {

struct Reading {
  // The place of each role among a row's fields, from 0.
  struct Columns {
    static constexpr std::size_t kNone = SIZE_MAX / 2;

    std::size_t source = kNone;
    std::size_t target = kNone;
    std::size_t op = kNone;
    std::size_t weight = kNone;
    std::size_t time = kNone;
    std::size_t duration = kNone;   // of a connection that starts at `time`
    std::size_t day = kNone;        // where `time` has only the time of day
    std::size_t direction = kNone;  // each row says Directed or Undirected
    std::size_t reply = kNone;      // a row with `reply_word` there names its target first
    std::size_t other = kNone;      // a row with `other_word` there is about no edge
    std::size_t count = 0;          // of all columns, with those that are skipped on purpose
    bool time_is_unclear = false;   // another column could hold it too
    bool ends_always = false;       // every connection counts from its end, and not only a very long one
    // From a header, or the keys of JSON. Those past `count` are keys that only later lines may have.
    std::vector<std::string> names{};
    std::vector<std::size_t>
        possible_ops{};  // without a role, but a word such as `delete` there is a bad line

    [[nodiscard]] bool is_later_key(std::size_t place) const {
      return place >= count && place < names.size();
    }
  };

  // The lines that a file had gained when a run started. They are ordered with those of the same number in
  // the files beside it, and come after all with a lower number.
  struct Span {
    std::uint64_t number = 0;
    std::uint64_t end = 0;                                    // its last line
    bool is_sorted = false;                                   // by Freshet, since they are not in order
    double earliest = std::numeric_limits<double>::lowest();  // a time outside these two is wild
    double latest = std::numeric_limits<double>::max();

    [[nodiscard]] bool has_wild_times() const {
      return earliest != Span().earliest || latest != Span().latest;
    }
    bool operator==(Span const&) const = default;
  };

  // Of dates such as 03/04/2024.
  enum class DateOrder { unknown, day_first, month_first };

  enum class Quotes {
    none,
    within_lines,
    across_lines,  // a quoted field may hold line ends
  };

  std::string format{};  // as for --format
  std::string source{};  // as messages name it
  bool directed = false;
  bool is_live = false;
  bool is_provisional = false;  // the file had no row yet, so it is judged again when it is next opened

  // ---- Lines and their fields.
  std::string encoding{};
  std::string comments = "#%";  // the characters that start one
  char separator = ' ';         // a space stands for any run of white space and commas
  Quotes quotes = Quotes::within_lines;
  std::string header{};            // its line, which is skipped when it comes again
  bool has_one_header = false;     // and no other line is taken for one
  std::uint64_t skipped_rows = 0;  // the lines of a title and a header, without comments
  std::size_t width = 0;           // if a comment with so many fields may be meant as an edge
  bool has_marked_rows = false;    // and is one, as in `#rain,#flood`
  std::uint64_t plain_bytes = 0;   // so many of a Zeek log are known to hold no other header
  bool has_dictionaries = false;   // at the lines' ends, as NetworkX writes an edge's data
  Columns columns{};

  // ---- What the fields mean.
  bool says_directed = false;  // by its kind of log, its header's names, or the column `direction`
  std::string name_rule{};     // as for --names
  char decimal_mark = 0;       // of weights; with 0, each must tell by itself
  std::string time_unit{};     // as for --time-unit, or `any` for a feed whose numbers each go by their size
  std::string time_format{};
  std::string time_zone{};
  DateOrder date_order = DateOrder::unknown;
  double latest_time = std::numeric_limits<double>::max();  // a later one is wild
  bool splits_ties = false;   // times that differ by less than a double resolves rise with their lines
  std::vector<Span> spans{};  // under --order time
  std::vector<std::string> where{};
  // Among so many first changes, every jump past --max-time-jump is a bad line, however many lines agree.
  std::uint64_t changes_without_gaps = 0;

  // ---- The habits of a known kind of log.
  bool is_known_log = false;
  bool has_local_times = false;
  std::string reply_word{};
  std::string other_word{};
  std::string unset{};                 // what it writes for an empty field
  std::vector<std::string> summary{};  // how the lines of its closing summary start
  bool has_other_events = false;       // its lines without a source and a target are no bad lines

  std::vector<std::string> notices{};  // about what might have been meant otherwise; they are not stored

  // Whether a time may depend on the line before, so that one parser must get all lines.
  [[nodiscard]] bool has_linked_times() const { return splits_ties || !time_zone.empty(); }
  // Each role that has a column, and that column's name or number.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> roles() const;
  // The header's other names.
  [[nodiscard]] std::vector<std::string> ignored() const;
  // As in "csv, directed, src=From, dst=To; ignores Id".
  [[nodiscard]] std::string spelling() const;
};

}  // namespace freshet
