// Boils a run's events down to what its report draws.
#pragma once

#include <string>

namespace freshet::report {

// One JSON object of a bounded size, for page/page.js.
// Throws Error, naming the file and line.
std::string digest(std::string const& directory);

}  // namespace freshet::report
