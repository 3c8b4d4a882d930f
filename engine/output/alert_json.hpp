// An alert as a line of JSON, and back. There can be millions, so they are written without a tree of values.
#pragma once

#include <algorithm>

#include <freshet/events.hpp>

#include "io/alerts/spool.hpp"

namespace freshet {

void append_alert(AlertEvent const& alert, std::string& lines);
// As a string of JSON.
void append_quoted(std::string const& text, std::string& lines);
// Throws Error.
AlertEvent alert_from(Spool::Entry const& entry);

inline AlertId id_of(AlertEvent const& alert) { return {alert.position, alert.digest}; }

// Whether it says that its vertex has entered or left a set, by a field that is true or false.
inline bool tells_of_set(AlertEvent const& alert) {
  return std::ranges::any_of(alert.details.fields,
                             [](auto const& field) { return std::holds_alternative<bool>(field.second); });
}

}  // namespace freshet
