#pragma once

#include <nlohmann/json.hpp>

#include <freshet/io.hpp>

namespace freshet {

inline nlohmann::ordered_json json_of(Reading const& reading) {
  nlohmann::ordered_json json{{"source", reading.source},
                              {"format", reading.format},
                              {"directed", reading.directed},
                              {"columns", nlohmann::ordered_json::object()},
                              {"ignored", reading.ignored}};
  for (auto const& [role, column] : reading.columns) json["columns"][role] = column;
  return json;
}

}  // namespace freshet
