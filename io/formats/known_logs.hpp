// The logs of flows that Freshet knows by their headers or keys. All of them are directed, and may have lines
// without addresses, such as statistics.
#pragma once

#include <freshet/function_ref.hpp>
#include <freshet/reading.hpp>

namespace freshet {

// If the names of the reading's columns are those of a known log, gives it that log's habits, and the roles
// that have not been chosen by an option. Returns whether they are.
bool apply_known_logs(Reading& reading, FunctionRef<bool(std::string_view role)> is_chosen);

}  // namespace freshet
