// JSON as a line that is safe to show.
#pragma once

#include <nlohmann/json.hpp>

#include <freshet/text.hpp>

namespace freshet {

// With its line end. If a name in it could steer a terminal, all that is not ASCII is escaped.
inline std::string line_of(nlohmann::ordered_json const& json) {
  auto const dump = [&](bool as_ascii) {
    return json.dump(-1, ' ', as_ascii, nlohmann::ordered_json::error_handler_t::replace);
  };
  std::string line = dump(false);
  return (hides_nothing(line) ? std::move(line) : dump(true)) + '\n';
}

}  // namespace freshet
