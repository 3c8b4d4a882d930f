// The logs that Freshet knows by their headers, and whose names would mean too much in any other table.
#pragma once

#include <freshet/reading.hpp>

namespace freshet {

// Gives a reading the habits of the logs that its header's names fit, and the roles that are still open.
void apply_known_logs(Reading& reading, bool time_is_chosen);

}  // namespace freshet
