#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

namespace freshet {
namespace {

template <class T>
std::optional<T> whole_text_as(std::string_view text) {
  T value{};
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Takes one value, and the comma after it, off the front of `list`. Empty if a quote stays open.
std::optional<std::string> take_value(std::string_view& list) {
  std::string value;
  bool const may_quote = list.starts_with('"');
  bool quoted = false;
  std::size_t at = 0;
  for (; at < list.size() && (quoted || list[at] != ','); ++at) {
    if (!may_quote || list[at] != '"') {
      value += list[at];
      continue;
    }
    if (!quoted && at > 0 && list[at - 1] == '"') value += '"';
    quoted = !quoted;
  }
  list.remove_prefix(std::min(at + 1, list.size()));
  if (quoted) return std::nullopt;
  return value;
}

}  // namespace

std::optional<std::uint64_t> parse_count(std::string_view text) { return whole_text_as<std::uint64_t>(text); }

double parse_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"", 1}}};
  auto const [suffix, seconds] =
      *std::ranges::find_if(units, [&](auto const& unit) { return text.ends_with(unit.first); });
  auto const value = whole_text_as<double>(text.substr(0, text.size() - suffix.size()));
  if (!value || !std::isfinite(*value * seconds) || *value < 0) {
    throw UsageError(
        fmt::format("'{}' is not a length of time; write seconds, or like 50ms, 90s, 15m, 1h, 7d", text));
  }
  return *value * seconds;
}

Keys::Keys(std::string subject, std::string_view list) : subject_(std::move(subject)) {
  while (!list.empty()) {
    std::size_t const end = list.find_first_of("=,");
    std::string key(list.substr(0, end));
    if (end == std::string_view::npos || list[end] != '=') refuse(fmt::format("'{}' is not key=value", key));
    list.remove_prefix(end + 1);
    auto value = take_value(list);
    if (!value) refuse(fmt::format("the value of {} has no closing quote", key));
    if (value->empty()) refuse(fmt::format("{} has no value", key));
    if (std::ranges::count(given_, key, &decltype(given_)::value_type::first) > 0) {
      refuse(fmt::format("{} is given twice", key));
    }
    given_.emplace_back(std::move(key), std::move(*value));
  }
}

std::optional<std::string> Keys::text(std::string_view key) {
  asked_.emplace_back(key);
  auto const found = std::ranges::find(given_, key, &decltype(given_)::value_type::first);
  if (found == given_.end()) return std::nullopt;
  std::string value = std::move(found->second);
  given_.erase(found);
  return value;
}

std::string Keys::required_text(std::string_view key) {
  auto value = text(key);
  if (!value) refuse(fmt::format("the key {}= is required", key));
  return *value;
}

double Keys::as_number(std::string_view key, std::string const& text) const {
  auto const value = whole_text_as<double>(text);
  if (!value || !std::isfinite(*value)) refuse(fmt::format("{}={} is not a number", key, text));
  return *value;
}

std::optional<double> Keys::number(std::string_view key) {
  auto const given = text(key);
  if (!given) return std::nullopt;
  return as_number(key, *given);
}

std::optional<std::uint64_t> Keys::count(std::string_view key) {
  auto const given = text(key);
  if (!given) return std::nullopt;
  auto const value = parse_count(*given);
  if (!value) refuse(fmt::format("{}={} is not a whole number from 0 up", key, *given));
  return value;
}

std::optional<double> Keys::duration(std::string_view key) {
  auto const given = text(key);
  if (!given) return std::nullopt;
  try {
    return parse_duration(*given);
  } catch (UsageError const& error) {
    refuse(fmt::format("{}: {}", key, error.what()));
  }
}

std::optional<bool> Keys::flag(std::string_view key) {
  auto const given = text(key);
  if (!given) return std::nullopt;
  if (*given != "true" && *given != "false") refuse(fmt::format("{}={} is not true or false", key, *given));
  return *given == "true";
}

void Keys::finish() const {
  if (given_.empty()) return;
  refuse(fmt::format("there is no key '{}'; the keys are {}", given_.front().first, fmt::join(asked_, ", ")));
}

void Keys::refuse(std::string_view why) const { throw UsageError(fmt::format("{}: {}", subject_, why)); }

}  // namespace freshet
