// The last step of judging a table or JSON lines: what the first rows say of the columns, and whether those
// serve the run.
#pragma once

#include "io/formats/columns.hpp"

namespace freshet {

// Whether a header has times, or a column that may hold ops, so that it is worth waiting for a row.
bool depends_on_rows(Columns const& columns);

// Settles the roles that depend on what a header's columns hold, and adds notices. Throws Error if the run
// needs times, or --where a column, that the reading lacks.
Reading settle_rows(Reading reading, Head& head, std::span<std::vector<std::string> const> rows);

}  // namespace freshet
