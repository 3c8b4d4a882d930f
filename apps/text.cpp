#include "text.hpp"

#include <fmt/format.h>

namespace freshet {

std::string grouped(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string scaled(double amount) {
  std::string_view prefixes = " kMGT";
  for (; amount >= 999.5 && prefixes.size() > 1; amount /= 1000) prefixes.remove_prefix(1);
  return fmt::format("{:.3g} {}", amount, prefixes.substr(0, prefixes[0] == ' ' ? 0 : 1));
}

std::string duration(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1000);
  return fmt::format("{:.{}f} s", seconds, seconds < 100 ? 2 : 0);
}

std::string printable(std::string_view text) {
  std::string shown;
  for (char const c : text) {
    auto const byte = static_cast<unsigned char>(c);
    shown += byte < ' ' || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

}  // namespace freshet
