// The table of text formats, and how one is told: by the option, else the first lines, else the file's name.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"
#include "io/transport/lines.hpp"

namespace freshet {
namespace {

using namespace std::string_view_literals;

// LDBC Graphalytics' edge files have a weight or nothing after the two vertices.
std::optional<Reading> judge_graphalytics(Head& head) {
  std::string_view first = Head(head).take_content().value_or("");
  take_word(first);
  take_word(first);
  SourceSpec spec = head.spec;
  if (spec.columns.empty() && as_number(take_word(first))) spec.columns = "src,dst,weight";
  Head weighted{spec, head.text, head.line, head.whole};
  return judge_edge_list(weighted);
}

struct KnownFormat {
  std::string_view name;
  std::string_view suffixes;  // each followed by a space
  Opener* open;
  Judge* judge;              // null if its columns are fixed, so that nothing is left to decide
  std::string_view title{};  // of such a one, for messages
  std::size_t longest_line = kLongestLine;
};

constexpr std::array kFormats{
    KnownFormat{"edges", "", open_table, judge_edge_list},
    KnownFormat{"csv", ".csv .tsv ", open_table, judge_csv},
    KnownFormat{"tsv", "", open_table, judge_tsv},
    KnownFormat{"jsonl", ".jsonl .ndjson ", open_json_lines, judge_json_lines},
    KnownFormat{"zeek", "", open_zeek, judge_zeek},
    KnownFormat{"konect", "", open_konect, judge_konect},
    KnownFormat{"adjacency", ".adj .adjlist .v ", open_adjacency, nullptr, "an adjacency list", kLongestRow},
    KnownFormat{"graphalytics", ".e ", open_table, judge_graphalytics},
    KnownFormat{"mtx", ".mtx ", open_matrix_market, nullptr, "Matrix Market"},
    KnownFormat{"metis", ".graph .metis ", open_metis, nullptr, "METIS", kLongestRow},
    KnownFormat{"dimacs", ".gr ", open_dimacs, nullptr, "DIMACS"}};

// These two give null if there is none.
KnownFormat const* by_name(std::string_view name) {
  auto const* const known = std::ranges::find(kFormats, name, &KnownFormat::name);
  return known == kFormats.end() ? nullptr : known;
}

KnownFormat const* by_suffix(std::string_view location) {
  std::string name = lower_case(location);
  if (name.ends_with(".gz") || name.ends_with(".zst")) name.resize(name.rfind('.'));
  std::size_t const dot = name.rfind('.');
  if (dot == std::string::npos) return nullptr;
  auto const* const known =
      std::ranges::find_if(kFormats, [suffix = name.substr(dot) + ' '](auto const& one) {
        return one.suffixes.find(suffix) != std::string_view::npos;
      });
  return known == kFormats.end() ? nullptr : known;
}

// Files that would otherwise pass for edge lists with strange names.
void refuse_foreign(Head const& head) {
  struct Foreign {
    std::string_view start;
    std::string_view what;
    std::size_t at = 0;
  };
  static constexpr std::array foreign{
      Foreign{"PK\3\4", "a zip archive or a spreadsheet"},
      Foreign{"1AY&SY", "a bzip2 archive", 4},
      Foreign{"\3757zXZ", "an xz archive"},
      Foreign{"ustar", "a tar archive", 257},
      Foreign{"PAR1\x15", "Parquet"},
      Foreign{"SQLite format", "an SQLite database"},
      Foreign{"\x93NUMPY", "a NumPy array"},
      Foreign{"\x89HDF", "HDF5"},
      Foreign{"\xd4\xc3\xb2\xa1", "a packet capture"},
      Foreign{"<graphml", "GraphML"},
      Foreign{"<gexf", "GEXF"},
      Foreign{"nodedef>", "GDF"},
      Foreign{"[{", "a JSON array"},
      Foreign{"<?xml", "XML"},
      Foreign{"<!DOCTYPE", "HTML"},
  };
  auto const refuse = [](std::string_view what) {
    throw Error(fmt::format(
        "this looks like {}, which Freshet does not read; unpack it, or export an edge list or CSV", what));
  };
  for (auto const& [start, what, at] : foreign) {
    if (!head.text.substr(std::min(at, head.text.size())).starts_with(start)) continue;
    if (at == 257 && head.text[at - 1] != '\0') continue;  // "mustard" in a text
    refuse(what);
  }
  if (head.spec.location.ends_with(".tgf") && head.text.find("\n#") != std::string_view::npos)
    refuse("the Trivial Graph Format");
  if (head.spec.location.ends_with(".lgl") && head.text.starts_with('#')) refuse("LGL");
  // Those that are known by their first words, however these are spread over lines.
  std::string words;
  Head rest = head;
  for (int lines = 0; lines < 4; ++lines) {
    std::string_view line = rest.take_content("#%/").value_or("").substr(0, 200);
    std::string const first = lower_case(line.substr(0, 8));
    if (first.starts_with("creator ") || first.starts_with("version ")) continue;
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) words += lower_case(word) + ' ';
  }
  bool const opens = words.find('{') != std::string::npos;
  if (words.starts_with("graph [") || words.starts_with("graph[")) refuse("GML");
  if (opens && (words.starts_with("digraph") || words.starts_with("graph ") || words.starts_with("graph{") ||
                words.starts_with("strict ")))
    refuse("a DOT graph");
  if (words.starts_with("*vertices ") || words.starts_with("*network ")) refuse("a Pajek network");
  if (words.starts_with("[ {")) refuse("a JSON array");
  if (head.text.starts_with("\xcd\xab\x34\x12") || head.text.starts_with("\0\0\0\0\x12\x34\xab\xcd"sv)) {
    throw Error(
        fmt::format("STINGER's binary actions need `{} stinger-actions` in a pipe, and its graphs "
                    "must be files",
                    format_option(head.spec)));
  }
}

std::string_view by_banner(Head const& head) {
  std::string_view text = head.text;
  std::string_view first = take_line(text);
  std::string const word = lower_case(take_word(first));
  std::string_view const second = take_word(first);
  if (word == "%%matrixmarket" || word == "%matrixmarket") return "mtx";
  std::string_view object = Head(head).take_content().value_or("");
  if (std::string_view const start = take_word(object);
      start.starts_with("{\"") || (start == "{" && take_word(object).find_first_not_of('"') != 0))
    return "jsonl";
  if (word == "#separator" || word == "#fields") return "zeek";
  if (word == "%" && (second == "sym" || second == "asym" || second == "bip")) return "konect";
  std::string_view problem = Head(head).take_content("c").value_or("");
  bool const dimacs = take_word(problem) == "p" && !as_count(take_word(problem)) &&
                      as_count(take_word(problem)) && as_count(take_word(problem)) &&
                      head.spec.columns.empty();
  return dimacs ? "dimacs" : "";
}

std::optional<Reading> judge(TextFormat format, Head& head) {
  SourceSpec const& spec = head.spec;
  if (format.name.empty()) refuse_foreign(head);
  KnownFormat const* known = by_name(format.name.empty() ? by_banner(head) : format.name);
  if (known == nullptr) known = by_suffix(spec.location);
  std::optional<Reading> reading = known == nullptr          ? judge_table(head)
                                   : known->judge != nullptr ? known->judge(head)
                                                             : spec.given;
  if (!reading) return std::nullopt;
  if (reading->format.empty()) reading->format = known->name;
  if (known = by_name(reading->format); known->judge != nullptr) return reading;

  refuse_columns(spec, known->title);
  if (known->name != "mtx") refuse_two_sets(spec, known->title);
  if (!head.whole || Head(head).take_content(reading->comments)) refuse_times(spec, known->name);
  return reading;
}

// A sender that returns after a resume need not repeat its header, and may bring another.
std::optional<Reading> judge_resumed_feed(TextFormat format, Head& head, Reading earlier) {
  earlier.skipped_rows = 0;
  std::optional<Reading> now;
  try {
    now = judge(format, head);
  } catch (Error const&) {
    return earlier;  // rows without their header
  }
  if (!now) return std::nullopt;
  bool const is_plain_rows =
      now->header.empty() && (by_name(now->format)->open == open_table || now->format == "adjacency");
  if (!is_plain_rows && (now->format != earlier.format || now->header != earlier.header)) return now;
  earlier.skipped_rows = now->skipped_rows;
  return earlier;
}

// A run that needs more of the times than the earlier one did must learn what stands in the way.
bool still_serves(Reading const& reading, Head const& head) {
  SourceSpec const& spec = head.spec;
  return by_name(reading.format) != nullptr && !reading.is_provisional && reading.is_live == head.is_feed &&
         (head.is_feed || head.text.find(reading.header) != std::string_view::npos) &&
         !(spec.wants_times && reading.columns.time_is_unclear) &&
         (spec.needs_times_for.empty() || reading.columns.time != Reading::Columns::kNone);
}

}  // namespace

std::optional<Reading> reading_of(TextFormat format, Head& head) {
  SourceSpec const& spec = head.spec;
  if (spec.decided && still_serves(*spec.decided, head))
    return head.is_feed ? judge_resumed_feed(format, head, *spec.decided) : spec.decided;
  std::optional<Reading> reading = judge(format, head);
  if (reading && spec.migrate && !head.is_feed) spec.migrate(*reading, spec);
  return reading;
}

std::unique_ptr<Format> open_format(Reading const& reading, Head& head) {
  return by_name(reading.format)->open(reading, head);
}

TextFormat text_format(SourceSpec const& spec) {
  if (spec.format.empty()) {
    KnownFormat const* const likely = by_suffix(spec.location);
    return {{}, likely != nullptr ? likely->longest_line : kLongestLine};
  }
  if (KnownFormat const* const known = by_name(spec.format)) return {known->name, known->longest_line};
  std::string names;
  for (KnownFormat const& one : kFormats) names += fmt::format("{}, ", one.name);
  throw UsageError(
      fmt::format("{}: there is no format {}; the formats are {}stinger-graph and stinger-actions",
                  format_option(spec), shown(spec.format), names));
}

}  // namespace freshet
