// Keywords, as words of the command line.
#pragma once

#include <freshet/options.hpp>

namespace freshet::python {

// Throws UsageError.
RunOptions parse_options(std::vector<std::string> const& words);

}  // namespace freshet::python
