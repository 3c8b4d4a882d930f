// Files with a name on each line.
#pragma once

#include <string>
#include <vector>

#include <freshet/options.hpp>

namespace freshet {

// The lines that are not blank, without the blanks at their ends. Throws Error, naming the file.
std::vector<std::string> read_short_lines(std::string const& path, std::string const& encoding = {});

// The names of a list, in the run's encoding and spelled by its rule. If a spreadsheet has saved it with
// quotes or further columns, they are those of the first.
std::vector<std::string> read_name_list(std::string const& path, RunOptions const& options);

}  // namespace freshet
