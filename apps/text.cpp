#include "text.hpp"

#include <fmt/chrono.h>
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

std::string date(double clock) {
  constexpr double kYear1973 = 1e8;
  constexpr double kYear5138 = 1e11;
  if (clock < kYear1973 || clock > kYear5138) return fmt::format("time {}", clock);
  return fmt::format("{:%F %T}", fmt::gmtime(static_cast<std::time_t>(clock)));
}

}  // namespace freshet
