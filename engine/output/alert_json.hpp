// An alert as a line of JSON. A start may give millions, and a document for each takes eight times as long.
#pragma once

#include <freshet/events.hpp>

namespace freshet {

void append_alert(AlertEvent const& alert, std::string& lines);

}  // namespace freshet
