// One HTML page about one or more runs, which needs no other file and no network.
#pragma once

#include <string>
#include <vector>

namespace freshet::report {

// From the runs' --out folders, of which there is at least one. Writes report.html in the first, and returns
// its path. Throws Error, and then leaves an earlier report as it was.
std::string write_report(std::vector<std::string> const& directories);

}  // namespace freshet::report
