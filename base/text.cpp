#include <algorithm>

#include <fmt/format.h>

#include <freshet/text.hpp>

namespace freshet {

// The library also quotes a text, and escapes its quotes and backslashes. So it gets the parts between those.
std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::string shown;
  while (!text.empty()) {
    std::string_view const part = text.substr(0, text.find_first_of("\"\\"));
    std::string const quoted = fmt::format("{:?}", part);
    shown.append(quoted, 1, quoted.size() - 2).append(text.substr(part.size(), 1));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return shown;
}

bool hides_nothing(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c <= '~'; }) || printable(text) == text;
}

}  // namespace freshet
