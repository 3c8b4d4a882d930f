// STINGER's binary files, both undirected. All words have 64 bits, in the byte order of the first.
//   graph:    0x1234ABCD, nv, ne, off[nv + 1], ind[ne], weight[ne]
//   actions:  0x1234ABCD, n, then n pairs (i, j); a deletion is (~i, ~j)
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "io/source.hpp"
#include "io/transport/bytes.hpp"

namespace freshet {

inline constexpr std::string_view kStingerGraph = "stinger-graph";
inline constexpr std::string_view kStingerActions = "stinger-actions";

// One of the two names above, or an empty one if `start`, a file's first 24 bytes, is not STINGER's.
// The file's size tells the two apart where it can, and otherwise the role does.
std::string_view stinger_format(std::string_view start, std::uint64_t size, SourceSpec::Role role);

// A graph's three arrays are read side by side, each from its own opening of the file.
std::unique_ptr<Source> open_stinger_graph(SourceSpec const& spec,
                                           std::function<std::unique_ptr<Bytes>()> const& open);
std::unique_ptr<Source> open_stinger_actions(SourceSpec const& spec, std::unique_ptr<Bytes> bytes, bool live);

}  // namespace freshet
