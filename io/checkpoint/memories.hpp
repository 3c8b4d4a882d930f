// What the analyses of one rank have learnt, in a file beside its part of the graph.
#pragma once

#include <future>
#include <vector>

#include <freshet/function_ref.hpp>

#include "io/checkpoint/blocks.hpp"

namespace freshet {

struct Memory {
  std::string label;
  std::string kind;
  std::uint64_t row_bytes = 0;  // on rank 0, how long its file of rows was
  std::string learnt{};
};
// Nothing will come of an analysis that has failed or been removed.
using FutureMemory = std::shared_future<std::optional<Memory>>;

Seal write_memories(std::string path, std::vector<Memory const*> const& memories);
// Throws Error if the file is not the one of that seal.
void read_memories(std::string path, Seal seal, FunctionRef<void(Memory const&)> visit);

}  // namespace freshet
