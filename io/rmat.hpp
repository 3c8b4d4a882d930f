// R-MAT graphs (Chakrabarti, Zhan and Faloutsos, 2004) with the Graph500 parameters, and streams of
// changes to them. Each change is a function of its number, so any reader can make any piece.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "io/source.hpp"

namespace freshet {

struct RmatOptions {
  std::uint64_t scale = 0;         // vertices are numbered below 2^scale
  std::uint64_t edge_factor = 16;  // the graph has edge_factor * 2^scale lines, with repeats and loops
  std::uint64_t changes = 0;
  double delete_share = 0.0625;
  std::uint64_t seed = 1;
};

// Writes the graph and the stream as text. An empty path writes nothing, and `-` is standard output.
// Throws UsageError for options out of range, and Error if writing fails.
void write_rmat(RmatOptions const& options, std::string const& graph_path, std::string const& stream_path);

// For a location that starts with `rmat:`.
std::unique_ptr<Source> open_rmat(SourceSpec const& spec);

}  // namespace freshet
