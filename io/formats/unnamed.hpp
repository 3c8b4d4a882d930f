// What the first rows of a table without a header give away about its columns.
#pragma once

#include "io/formats/columns.hpp"
#include "io/formats/sample.hpp"

namespace freshet {

// Other columns than `src,dst`, where nobody could mean those. Throws Error for what could be meant either
// way.
std::optional<Columns> columns_by_shape(Sample const& sample, bool whole, SourceSpec const& spec,
                                        Reading& reading);

}  // namespace freshet
