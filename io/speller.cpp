#include "io/speller.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

utf8proc_uint8_t const* bytes_in(std::string_view text) {
  return reinterpret_cast<utf8proc_uint8_t const*>(text.data());
}

// Unicode's white space, and the two characters without width that exports leave behind.
bool starts_with_space(std::string_view text, std::size_t& length) {
  length = 1;
  if (static_cast<unsigned char>(text[0]) < 0x80)
    return text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r');
  utf8proc_int32_t code = 0;
  utf8proc_ssize_t const taken = utf8proc_iterate(bytes_in(text), std::ssize(text), &code);
  if (taken < 0) return false;
  length = taken;
  utf8proc_category_t const kind = utf8proc_category(code);
  return (kind >= UTF8PROC_CATEGORY_ZS && kind <= UTF8PROC_CATEGORY_ZP) || code == 0x85 || code == 0x200b ||
         code == 0xfeff;
}

std::string_view trimmed(std::string_view text) {
  std::size_t length = 0;
  while (!text.empty() && starts_with_space(text, length)) text.remove_prefix(length);
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xc0) == 0x80) --last;
    if (!starts_with_space(text.substr(last), length) || last + length != text.size()) break;
    text = text.substr(0, last);
  }
  return text;
}

// Text that is not UTF-8 stays, and is refused later.
std::string composed(std::string_view text, bool folds_case) {
  utf8proc_uint8_t* mapped = nullptr;
  auto const options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE |
                                                      (folds_case ? UTF8PROC_CASEFOLD : 0));
  utf8proc_ssize_t const size = utf8proc_map(bytes_in(text), std::ssize(text), &mapped, options);
  std::unique_ptr<void, decltype(&std::free)> const owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<char const*>(mapped), size);
}

// Of `host:22`, `[2001:db8::1]:22`, and `192.0.2.1.22` as tcpdump writes it.
std::string_view without_port(std::string_view text) {
  if (std::size_t const close = text.find(']');
      text.starts_with('[') && close != std::string_view::npos &&
      (close + 1 == text.size() || (text[close + 1] == ':' && consists_of(text.substr(close + 2), kDigits))))
    return text.substr(1, close - 1);
  std::size_t const mark = text.find_last_of(":.");
  if (mark == 0 || mark == std::string_view::npos || !consists_of(text.substr(mark + 1), kDigits))
    return text;
  std::string_view const host = text.substr(0, mark);
  bool const is_address = Name::of(host).code >> 62 == kAddressTag >> 62;
  bool const is_mapped = host.starts_with("::ffff:") && std::ranges::count(host, '.') == 3;
  return is_address || is_mapped || (text[mark] == ':' && host.find(':') == std::string_view::npos) ? host
                                                                                                    : text;
}

// As RFC 5952 has it, or the IPv4 address that it maps. A zone, as in `fe80::1%eth0`, stays.
std::optional<std::string> ipv6_spelling(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::size_t const zone = std::min(text.find('%'), text.size());
  in6_addr address{};
  if (std::ranges::count(text, ':') < 2 ||
      inet_pton(AF_INET6, std::string(text.substr(0, zone)).c_str(), &address) != 1)
    return std::nullopt;
  std::array<char, INET6_ADDRSTRLEN> spelled{};
  bool const is_mapped = IN6_IS_ADDR_V4MAPPED(&address);
  inet_ntop(is_mapped ? AF_INET : AF_INET6, &address.s6_addr[is_mapped ? 12 : 0], spelled.data(),
            spelled.size());
  return spelled.data() + std::string(text.substr(zone));
}

// A wallet or a hash after `0x`, a MAC address, or a UUID.
bool is_hexadecimal_id(std::string_view text) {
  constexpr std::size_t kLeastDigits = 16;
  if (text.starts_with("0x") || text.starts_with("0X"))
    return text.size() >= 2 + kLeastDigits && consists_of(text.substr(2), kHexDigits);
  auto const fits = [&](std::string_view shape) {
    return std::ranges::equal(text, shape, [](char c, char wanted) {
      return wanted == 'h' ? kHexDigits.find(c) != std::string_view::npos : c == wanted;
    });
  };
  return fits("hh:hh:hh:hh:hh:hh") || fits("hh:hh:hh:hh:hh:hh:hh:hh") || fits("hh-hh-hh-hh-hh-hh") ||
         fits("hhhhhhhh-hhhh-hhhh-hhhh-hhhhhhhhhhhh");
}

// The integer that has been saved as `2.0`, as NumPy's `2.000e+00`, or as R's `1e+05`.
std::optional<std::string> whole_number(std::string_view text) {
  std::size_t const end = text.find_first_not_of(kDigits, text.starts_with('-') ? 1 : 0);
  if (end == 0 || end == std::string_view::npos || text[end - 1] == '-') return std::nullopt;
  if (text[end] == '.' && consists_of(text.substr(end + 1), "0")) return std::string(text.substr(0, end));

  std::size_t const plus = text.find('+');
  if (plus == std::string_view::npos || (text[plus - 1] | ' ') != 'e') return std::nullopt;
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  auto const value = as_number(with_point);
  if (!value || std::trunc(*value) != *value) return std::nullopt;
  std::string digits = fmt::format("{:.0f}", *value);
  auto const given = std::ranges::count_if(text.substr(0, plus), [](char c) { return c >= '0' && c <= '9'; });
  constexpr double kMostExact = 0x1p53;
  bool const is_exact =
      given >= std::ssize(digits) - (*value < 0 ? 1 : 0) || (text[plus - 1] == 'e' && given <= 3);
  if (is_exact && std::abs(*value) < kMostExact) return digits;
  throw Error(fmt::format(
      "the name {} is a number that has been rounded, so it may stand for several; save the column "
      "as text, or give --names exact",
      shown(text)));
}

}  // namespace

Speller::Speller(std::string_view rule) {
  for (auto word = take_word(rule); !word.empty(); word = take_word(rule)) {
    bool* const flag = word == "exact"      ? &is_exact_
                       : word == "lower"    ? &folds_case_
                       : word == "host"     ? &drops_port_
                       : word == "two-sets" ? &has_two_sets_
                                            : nullptr;
    if (flag == nullptr)
      throw UsageError(fmt::format("--names: {} is none of exact, lower, host and two-sets", shown(word)));
    *flag = true;
  }
}

std::string_view Speller::spell(std::string_view text, std::string& room, std::string_view set) const {
  auto const replace = [&](std::string spelled) { text = room = std::move(spelled); };
  if (!is_exact_) text = trimmed(text);
  if (!is_exact_ && text.size() > 3 && text.starts_with("=\"") && text.ends_with('"'))
    text = text.substr(2, text.size() - 3);  // keeps its zeros in Excel
  if (drops_port_) text = without_port(text);
  if (text.empty()) return text;
  if (!is_ascii(text)) {
    if (!is_exact_ || folds_case_) replace(composed(text, folds_case_));
  } else if (is_exact_ || (text[0] > '9' && text[0] != ':' && text[0] != '[' && keeps_word(text))) {
    if (folds_case_) replace(lower_case(text));
  } else if (auto number = whole_number(text)) {
    replace(std::move(*number));
  } else if (auto address = is_hexadecimal_id(text) ? std::nullopt : ipv6_spelling(text)) {
    replace(std::move(*address));
  } else if (folds_case_ || is_hexadecimal_id(text)) {
    replace(lower_case(text));
  }
  if (has_two_sets_ && !set.empty()) replace(fmt::format("{}:{}", set, text));
  return text;
}

std::string Speller::spell_key(std::string_view text) const {
  std::size_t const colon = has_two_sets_ ? text.find(':') : std::string_view::npos;
  try {
    std::string room;
    if (colon == std::string_view::npos) return std::string(spell(text, room));
    return std::string(spell(text.substr(colon + 1), room, trimmed(text.substr(0, colon))));
  } catch (Error const&) {
    return std::string(text);  // no vertex has that name
  }
}

bool stands_for_nothing(std::string_view text) {
  static constexpr std::array<std::string_view, 19> kWords{
      "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "NA",  "N/A", "n/a",    "#N/A",   "<NA>", "NaN",
      "nan",   "NULL",    "null",   "None",    "\\N", "NaT", "(null)", "<null>", "<nil>"};
  return !text.empty() && text.size() <= 7 &&
         (text.front() == 'N' || text.front() == 'n' || text.front() == '\\' || text.front() < 'A') &&
         std::ranges::find(kWords, text) != kWords.end();
}

}  // namespace freshet
