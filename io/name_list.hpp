// A file of vertex names, one a line.
#pragma once

#include <string>
#include <vector>

namespace freshet {

// Blank lines, and white space around a name, do not count. Throws Error, naming the file.
std::vector<std::string> read_name_list(std::string const& path);

}  // namespace freshet
