// What tells an alert from all others, in any run on the same stream.
#pragma once

#include <array>
#include <charconv>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/compile.h>

#include <freshet/types.hpp>

namespace freshet {

struct AlertId {
  Position position{};
  std::uint64_t digest = 0;  // of what it says, but for all that ranks may settle in different ways

  auto operator<=>(AlertId const&) const = default;

  void append_to(std::string& text) const {
    std::array<char, 40> room{};
    text.append(room.data(),
                fmt::format_to(room.data(), FMT_COMPILE("{}-{:016x}"), number(position), digest));
  }

  // The one with which `text` starts.
  static std::optional<AlertId> at_start_of(std::string_view text) {
    constexpr std::ptrdiff_t kDigits = 16;
    std::uint64_t position = 0;
    std::uint64_t digest = 0;
    char const* const dash = std::from_chars(text.begin(), text.end(), position).ptr;
    if (dash == text.begin() || dash == text.end() || *dash != '-' ||
        std::from_chars(dash + 1, text.end(), digest, 16).ptr - (dash + 1) != kDigits)
      return std::nullopt;
    return AlertId{Position{position}, digest};
  }

  // That of an alert's line of JSON. Within a string each quote is escaped, so no name can pass for the key.
  static std::optional<AlertId> in_event(std::string_view line) {
    constexpr std::string_view kKey = R"(,"id":")";
    std::size_t const key = line.rfind(kKey);
    return key == std::string_view::npos ? std::nullopt : at_start_of(line.substr(key + kKey.size()));
  }
};

// The same on any machine and in any release.
std::uint64_t digest_of(std::string_view text, std::uint64_t seed = 0);

}  // namespace freshet
