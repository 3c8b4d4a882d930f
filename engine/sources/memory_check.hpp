// Refuses a graph whose header alone shows that it cannot fit.
#pragma once

#include <string>

#include <freshet/group.hpp>

namespace freshet {

// Collective. Throws Error if the ranks lack the memory or the indices for so many vertices, even without
// edges.
void check_memory(Group& group, std::string const& source, std::uint64_t vertices, bool directed);

}  // namespace freshet
