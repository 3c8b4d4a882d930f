// Asks the owners of vertices for their names.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <freshet/group.hpp>

#include "partition/name_table.hpp"

namespace freshet {

// Collective. The vertices' names as users wrote them.
std::vector<std::string> ask_names(Group& group, NameTable const& names, std::span<VertexId const> vertices);

}  // namespace freshet
