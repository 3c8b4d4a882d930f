// A result's rows as one CSV file, which appears whole or not at all.
#pragma once

#include "engine/output/tables.hpp"
#include "io/output/folder.hpp"

namespace freshet {

// Collective. `folder` is rank 0's, at `out`. If there are many rows and all ranks see it, each writes its
// own. With `syncs` it waits for the disk.
void write_table(Group& group, NameTable const& names, Table const& table, OutputFolder const* folder,
                 std::string const& out, std::vector<std::string> const& files, bool syncs);

}  // namespace freshet
