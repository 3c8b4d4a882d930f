// Components' labels.
#pragma once

#include <freshet/round.hpp>

namespace freshet {

// A random order of all vertices.
struct VertexOrder {
  std::uint64_t seed = 0x5eed;

  [[nodiscard]] constexpr std::uint64_t place(VertexId v) const {
    return mix((std::uint64_t{static_cast<std::uint32_t>(number(v.owner))} << 32 |
                static_cast<std::uint32_t>(v.index.index)) ^
               seed);
  }
  [[nodiscard]] constexpr bool precedes(VertexId a, VertexId b) const { return place(a) < place(b); }
};

// Each component is labelled by its vertex that comes first.
struct Labels : VertexOrder {
  PerVertex<VertexId> of;
};

// Collective. Labels the owned vertices by their weak components, and returns how many of those there are.
std::int64_t label_components(Round& round, Labels& labels);

}  // namespace freshet
