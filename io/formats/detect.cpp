// Tells a text's format: from the option, else from the first lines, else from the file's name.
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
std::unique_ptr<Format> read_graphalytics(Head& head) {
  std::string_view first = Head(head).take_content().value_or("");
  take_word(first);
  take_word(first);
  SourceSpec spec = head.spec;
  if (spec.columns.empty() && as_number(take_word(first))) spec.columns = "src,dst,weight";
  Head weighted{spec, head.text, head.line, head.whole, head.comments};
  auto format = read_edge_list(weighted);
  head.text = weighted.text;
  head.line = weighted.line;
  return format;
}

struct Known {
  std::string_view name;
  std::string_view suffixes;  // each followed by a space
  TextFormat format;
};

constexpr std::array kKnown{Known{"edges", "", {read_edge_list}},
                            Known{"csv", ".csv .tsv ", {read_csv}},
                            Known{"tsv", "", {read_tsv}},
                            Known{"jsonl", ".jsonl .ndjson ", {read_json_lines}},
                            Known{"zeek", "", {read_zeek}},
                            Known{"konect", "", {read_konect}},
                            Known{"adjacency", ".adj .adjlist .v ", {read_adjacency, kLongestRow}},
                            Known{"graphalytics", ".e ", {read_graphalytics}},
                            Known{"mtx", ".mtx ", {read_matrix_market}},
                            Known{"metis", ".graph .metis ", {read_metis, kLongestRow}},
                            Known{"dimacs", ".gr ", {read_dimacs}}};

TextFormat by_suffix(std::string_view location, TextFormat otherwise) {
  std::string name = lower_case(location);
  if (name.ends_with(".gz") || name.ends_with(".zst")) name.resize(name.rfind('.'));
  std::size_t const dot = name.rfind('.');
  if (dot == std::string::npos) return otherwise;
  auto const* const known = std::ranges::find_if(kKnown, [suffix = name.substr(dot) + ' '](Known const& one) {
    return one.suffixes.find(suffix) != std::string_view::npos;
  });
  return known == kKnown.end() ? otherwise : known->format;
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

FormatReader* by_banner(Head const& head) {
  std::string_view text = head.text;
  std::string_view first = take_line(text);
  std::string const word = lower_case(take_word(first));
  std::string_view const second = take_word(first);
  if (word == "%%matrixmarket" || word == "%matrixmarket") return read_matrix_market;
  std::string_view object = Head(head).take_content().value_or("");
  if (std::string_view const start = take_word(object);
      start.starts_with("{\"") || (start == "{" && take_word(object).find_first_not_of('"') != 0))
    return read_json_lines;
  if (word == "#separator" || word == "#fields") return read_zeek;
  if (word == "%" && (second == "sym" || second == "asym" || second == "bip")) return read_konect;
  std::string_view problem = Head(head).take_content("c").value_or("");
  bool const dimacs = take_word(problem) == "p" && !as_count(take_word(problem)) &&
                      as_count(take_word(problem)) && as_count(take_word(problem)) &&
                      head.spec.columns.empty();
  return dimacs ? read_dimacs : nullptr;
}

}  // namespace

std::unique_ptr<Format> read_any(Head& head) {
  refuse_foreign(head);
  FormatReader* const reader = by_banner(head);
  return read_as(reader != nullptr ? reader : by_suffix(head.spec.location, {read_table}).reader, head);
}

std::unique_ptr<Format> read_as(FormatReader* reader, Head& head) {
  std::unique_ptr<Format> format = reader(head);
  auto const* const known =
      std::ranges::find(kKnown, reader, [](Known const& one) { return one.format.reader; });
  if (format && format->declared.reading.format.empty() && known != kKnown.end())
    format->declared.reading.format = known->name;
  return format;
}

TextFormat text_format(SourceSpec const& spec) {
  if (spec.format.empty()) return {read_any, by_suffix(spec.location, {}).longest_line};
  auto const* const known = std::ranges::find(kKnown, spec.format, &Known::name);
  if (known != kKnown.end()) return known->format;
  std::string names;
  for (Known const& one : kKnown) names += fmt::format("{}, ", one.name);
  throw UsageError(
      fmt::format("{}: there is no format {}; the formats are {}stinger-graph and stinger-actions",
                  format_option(spec), shown(spec.format), names));
}

}  // namespace freshet
