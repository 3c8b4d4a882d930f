// The analyses that were added while a run went on, for the run that resumes it.
#pragma once

#include <string>
#include <vector>

namespace freshet {

// Each as after -a. None if the checkpoint's folder has no such file.
std::vector<std::string> read_added(std::string const& folder);
// Returns when the list is on the disk. An empty one takes no file.
void write_added(std::string const& folder, std::vector<std::string> const& analyses);

}  // namespace freshet
