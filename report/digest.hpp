// Boils a run's events down to what its report draws.
#pragma once

#include <string>

namespace freshet::report {

// One JSON object, whose size does not grow with the number of events. page/page.js reads it.
// Throws Error, naming the file and line.
std::string digest(std::string const& directory);

}  // namespace freshet::report
