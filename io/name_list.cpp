#include "io/name_list.hpp"

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/name.hpp>

#include "io/transport/decoder.hpp"
#include "io/transport/lines.hpp"

namespace freshet {

std::vector<std::string> read_name_list(std::string const& path) try {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  auto const lines = lines_of(decoded(std::make_unique<File>(path)), kLongestName);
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

}  // namespace freshet
