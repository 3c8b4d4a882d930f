// What a report draws from a run's CSV files. Each gives null if there is no such file, or nothing to draw.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace freshet::report {

// From LABEL.history.csv: the vertices that led most, and some hundreds of the rounds with their rows, the
// highest first. Those go by the column `side` if there is one. Of `communities`, the ids and their sizes.
nlohmann::json leaders_over_time(std::string const& path, bool has_all_rows, std::string const& side);
// From LABEL.csv: how many components or communities there are of each size, and the largest.
nlohmann::json group_sizes(std::string const& path);

}  // namespace freshet::report
