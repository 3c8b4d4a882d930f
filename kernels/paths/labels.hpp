// Components' labels.
#pragma once

#include <bit>

#include <freshet/round.hpp>

namespace freshet {

// Each component is labelled by its vertex that comes first in a random order.
struct Labels {
  [[nodiscard]] bool precedes(VertexId a, VertexId b) const {
    return mix(std::bit_cast<std::uint64_t>(a) ^ seed) < mix(std::bit_cast<std::uint64_t>(b) ^ seed);
  }

  std::uint64_t seed = 0x5eed;
  PerVertex<VertexId> of;
};

// Collective. Labels the owned vertices by their weak components.
void label_components(Round& round, Labels& labels);

}  // namespace freshet
