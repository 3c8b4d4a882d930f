// --order time: finds out, in one pass by all ranks, how some files must be read to give their lines in order
// of time.
#pragma once

#include "engine/sources/shared_source.hpp"

namespace freshet {

// Collective. `readings` are those of consecutive files, on rank 0. The lines past their spans get a new one,
// which says whether they must be sorted, and which times are wild, by SourceSpec::reach. `open(i)` opens one
// of the files.
void plan_file_order(Group& group, RunOptions const& options, std::size_t count, std::span<Reading> readings,
                     bool may_sort, std::optional<double> reach,
                     FunctionRef<std::unique_ptr<SharedSource>(std::size_t)> open);

}  // namespace freshet
