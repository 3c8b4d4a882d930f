// Options and readings as JSON, for events and checkpoints. Whoever includes this links nlohmann_json.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <freshet/options.hpp>
#include <freshet/reading.hpp>

namespace freshet {

// Each option under its key. One that is not given, or is an empty text, is null.
nlohmann::ordered_json json_of(RunOptions const& options);
// The reverse. An option that is null or missing has its default. Throws Error.
RunOptions options_from(nlohmann::json const& json);

// As docs/events.md gives a `source` event. Its `layout` leaves out the fields that have their defaults, so a
// field that a later release adds needs no new format.
nlohmann::ordered_json json_of(Reading const& reading);
// The reverse, or nothing if it has no `layout`. Throws Error.
std::optional<Reading> reading_from(nlohmann::json const& json);

// The same as bytes, which keep a name that is not UTF-8.
std::string to_cbor(Reading const& reading);
std::optional<Reading> reading_from_cbor(std::string const& bytes);

}  // namespace freshet
