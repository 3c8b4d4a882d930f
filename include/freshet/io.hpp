// Input and output outside a run.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/reading.hpp>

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

// Throws Error if no vertex can have that name.
void check_name(std::string_view name);

// Seconds, from a number, or a date with the year first or the month by name. Throws Error.
double parse_time(std::string_view field);
// The same for a column, by the reading's unit, format and zone. Throws Error, which names the row.
std::vector<double> parse_times(std::span<std::string_view const> fields, Reading reading);

// Throws Error if writing fails, or if nobody takes the bytes for `patience` seconds.
void write_standard_output(std::string_view bytes, double patience);

}  // namespace freshet
