// Reads a run's events.jsonl back. Whoever includes this links nlohmann_json.
#pragma once

#include <fstream>
#include <optional>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <freshet/error.hpp>

#include "io/transport/bytes.hpp"

namespace freshet::event_log {

using Json = nlohmann::json;

// Nothing if the field is null or missing.
template <class T>
std::optional<T> optional_field(Json const& event, char const* key) {
  auto const found = event.find(key);
  if (found == event.end() || found->is_null()) return std::nullopt;
  try {
    return found->get<T>();
  } catch (Json::type_error const&) {
    throw Error(fmt::format("\"{}\" cannot be {}", key, found->dump()));
  }
}

template <class T>
T field(Json const& event, char const* key) {
  auto value = optional_field<T>(event, key);
  if (!value) throw Error(fmt::format("the event has no \"{}\"", key));
  return std::move(*value);
}

// The name of the field by which an alert says whether its vertex is in the set that the analysis watches:
// the one of the analysis's own that is true or false. Empty if it tells of no set.
inline std::string membership_field(Json const& alert) {
  for (auto const& [key, value] : alert.items()) {
    if (value.is_boolean() && key != "initial") return key;
  }
  return {};
}

// Calls take(kind, event) for each event, of which the first is a "start". A last line that was cut off
// counts as never written. Throws Error, and adds the file and line to one from `take`.
template <class Take>
void read(std::string const& path, Take take) {
  std::ifstream file(path);
  if (!file) throw_errno("cannot open " + path);
  bool started = false;
  std::uint64_t number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (line.empty() || line == "\r") continue;
    Json event = Json::parse(line, nullptr, false);
    if (event.is_discarded() && file.eof()) break;
    try {
      if (!event.is_object()) throw Error("the line is not a JSON object");
      auto const kind = field<std::string>(event, "event");
      if (!started && kind != "start") throw Error("the first event should be \"start\"");
      started = true;
      take(kind, event);
    } catch (Error const& error) {
      throw Error(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
  if (file.bad()) throw_errno("cannot read " + path);
  if (!started) throw Error(fmt::format("{} holds no events", path));
}

}  // namespace freshet::event_log
