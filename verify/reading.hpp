// Reads the text of a claim, and ends the check where that text settles it.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <freshet/verify.hpp>

namespace freshet::verify {

// Thrown where the verdict does not depend on which graph is tried. `check` catches it.
struct Settled {
  Verdict verdict;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> why, Args&&... args) {
  throw Settled{{Verdict::Kind::wrong, fmt::format(why, std::forward<Args>(args)...)}};
}

[[noreturn]] inline void give_up(std::string why) {
  throw Settled{{Verdict::Kind::unchecked, std::move(why)}};
}

// Null unless the claim has that fact with that type.
template <class T>
T const* find_fact(Claim const& claim, std::string const& key) {
  auto const found = claim.facts.find(key);
  return found == claim.facts.end() ? nullptr : std::get_if<T>(&found->second);
}

template <class T>
T const& fact(Claim const& claim, std::string const& key) {
  T const* value = find_fact<T>(claim, key);
  if (!value) refuse("the result does not state its {}", key);
  return *value;
}

inline bool is_set(Claim const& claim, std::string const& key) {
  auto const* const flag = find_fact<bool>(claim, key);
  return flag != nullptr && *flag;
}

// Null without ignore=.
inline std::vector<std::string> const* ignored_by(Claim const& claim) {
  return find_fact<std::vector<std::string>>(claim, "ignore");
}

inline constexpr char const* kUnknownPast =
    "it has missed changes, or has learnt from some under other keys, so its scores cannot be made again";

// A fact that may be written with or without a fraction.
double number_fact(Claim const& claim, std::string const& key);

// Refuses rows that do not have exactly these columns, given as a CSV line.
void require_columns(Rows const& rows, std::string_view header);
double finite_number(std::string const& cell);

// Both throw Error, naming the file.
std::ifstream open_file(std::string const& path);
std::vector<std::string> read_names(std::string const& path);  // one a line

}  // namespace freshet::verify
