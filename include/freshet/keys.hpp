// The `key=value,...` lists of analyses and generated sources, and the values in them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace freshet {

// A whole number from 0 up, in decimal digits.
std::optional<std::uint64_t> parse_count(std::string_view text);

// Seconds from `90`, `50ms`, `90s`, `15m`, `1h` or `7d`. Throws UsageError.
double parse_duration(std::string_view text);

// Each reader takes its key out of the list. All throw UsageError, naming the subject and the key.
class Keys {
 public:
  // A value may stand in double quotes, to hold commas; a quote inside is doubled.
  Keys(std::string subject, std::string_view list);

  std::optional<std::string> text(std::string_view key);
  std::string required_text(std::string_view key);
  std::optional<double> number(std::string_view key);
  std::optional<std::uint64_t> count(std::string_view key);
  std::optional<double> duration(std::string_view key);
  std::optional<bool> flag(std::string_view key);

  // `text` as the number that `key` should hold.
  [[nodiscard]] double as_number(std::string_view key, std::string const& text) const;
  [[nodiscard]] std::vector<std::string> const& asked() const { return asked_; }
  // Refuses a key that no reader asked for, and lists those that were.
  void finish() const;
  [[noreturn]] void refuse(std::string_view why) const;

 private:
  std::string subject_;
  std::vector<std::pair<std::string, std::string>> given_;
  std::vector<std::string> asked_;
};

}  // namespace freshet
