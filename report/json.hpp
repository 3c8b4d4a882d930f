// JSON as a page gets it. Whoever includes this links nlohmann_json.
#pragma once

#include <algorithm>

#include <nlohmann/json.hpp>

namespace freshet::report {

inline std::string as_text(nlohmann::json const& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// The text of an object, with one more field, which is JSON already.
inline std::string joined(std::string object, std::string_view key, std::string_view value) {
  object.pop_back();
  return std::move(object.append(",\"").append(key).append("\":").append(value) += '}');
}

// Lists, such as the targets of `reach`, can be long. The page names ten, and sees that there are more.
inline constexpr std::ptrdiff_t kMostListed = 11;

inline nlohmann::json shortened(nlohmann::json const& event) {
  auto fields = nlohmann::json::object();
  for (auto const& [key, value] : event.items()) {
    if (value.is_primitive()) fields[key] = value;
    if (value.is_array())
      fields[key] = nlohmann::json(value.begin(), value.begin() + std::min(kMostListed, std::ssize(value)));
  }
  return fields;
}

// Under --brief, only round 0 has the analysis's keys. Gives a later result those of an earlier one.
inline void add_keys(nlohmann::json& result, nlohmann::json earlier) {
  for (char const* const finding : {"reason", "copy_vertices", "copy_edges"}) earlier.erase(finding);
  earlier.update(result);
  result = std::move(earlier);
}

}  // namespace freshet::report
