#include "io/name_list.hpp"

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/name.hpp>

#include "io/formats/fields.hpp"
#include "io/speller.hpp"
#include "io/transport/decoder.hpp"
#include "io/transport/lines.hpp"

namespace freshet {

std::vector<std::string> read_short_lines(std::string const& path, std::string const& encoding) try {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  auto const lines = lines_of(decoded(std::make_unique<File>(path), encoding), kLongestName);
  std::vector<std::string> names;
  for (Chunk chunk; !chunk.last;) {
    chunk = lines->next();
    while (!chunk.text.empty()) {
      std::string_view name = take_line(chunk.text);
      if (name.size() > kLongestName)
        throw Error(fmt::format("a name is longer than {} bytes", kLongestName));
      if (name.starts_with(kByteOrderMark)) name.remove_prefix(kByteOrderMark.size());
      std::size_t const from = name.find_first_not_of(" \t");
      if (from != std::string_view::npos)
        names.emplace_back(name.substr(from, name.find_last_not_of(" \t") + 1 - from));
    }
  }
  return names;
} catch (Error const& error) {
  throw Error(fmt::format("{}: {}", path, error.what()));
}

// A comma may be part of a name, so it separates only in a CSV file, or after quotes.
std::vector<std::string> read_name_list(std::string const& path, RunOptions const& options) {
  Speller const speller(options.names);
  bool const is_csv = lower_case(path).ends_with(".csv");
  std::vector<std::string> const lines = read_short_lines(path, options.encoding);
  std::vector<std::string> names;
  Fields fields;
  // pandas and R number the rows in a first column that has no heading.
  bool const is_numbered = !lines.empty() && (lines[0].starts_with(',') || lines[0].starts_with("\"\","));
  for (std::string_view line : std::span(lines).subspan(is_numbered ? 1 : 0)) {
    if (line.starts_with("sep=") && line.size() == 5) continue;
    bool const is_quoted = line.starts_with('"');
    std::size_t const mark = line.find_first_of(is_csv || is_quoted || is_numbered ? "\t;," : "\t",
                                                is_quoted ? line.find('"', 1) : 0);
    if (fields.split(line, mark == std::string_view::npos ? '\t' : line[mark]))
      line = is_numbered && fields.all.size() > 1 ? fields.all[1] : fields.all[0];
    if (lines.size() == 1 && std::ranges::count_if(fields.all, std::not_fn(&std::string_view::empty)) > 1)
      throw Error(fmt::format(
          "{}: its one line may be several names, or a name and further columns; put one name on each line",
          path));
    if (std::string name = speller.spell_key(line); !name.empty()) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace freshet
