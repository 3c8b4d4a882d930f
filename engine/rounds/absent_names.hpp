// A source or a target that is misspelt gives no rows and no alerts, and so must be told of.
#pragma once

#include <string>
#include <vector>

#include <freshet/group.hpp>

#include "partition/store.hpp"

namespace freshet {

// Collective, once ingest has ended. On rank 0, notices about those of an analysis's `names` that are no
// vertex.
std::vector<std::string> describe_absent(Group& group, Store const& store, std::string const& label,
                                         std::vector<std::string> const& names);

}  // namespace freshet
