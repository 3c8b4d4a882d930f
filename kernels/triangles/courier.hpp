// Carries a vertex's lists of neighbours to other ranks, a bounded amount at a time.
#pragma once

#include "kernels/primitives/id_map.hpp"
#include "kernels/primitives/round.hpp"

namespace freshet::triangles {

// On arrival it is in the receiver's indices, and lacks the vertices that no row there has ever held.
struct Parcel {
  Vertex vertex;
  Neighbours row;
  Neighbours gained;
  Neighbours lost;
};

class Courier {
 public:
  explicit Courier(Round& round);

  // Collective. Calls `pack(i)` for each i below `count`, and `take` with each delivery.
  void circulate(std::size_t count, FunctionRef<void(std::size_t)> pack,
                 FunctionRef<void(std::span<Parcel const>)> take);

  // Within `pack`: sends the parcel to the owner of a neighbour, unless it is already on its way there.
  void send(Parcel const& parcel, Vertex neighbour);

 private:
  struct Slip {
    Owned vertex;
    std::uint32_t row, gained, lost;  // lengths
  };

  std::vector<Parcel> unpack();
  Neighbours translate(std::span<VertexId const>& ids, std::uint32_t count);

  Round& round_;
  IdMap<Vertex> ghosts_;
  Mail<Slip> slips_;
  Mail<VertexId> contents_;
  std::size_t load_ = 0;  // of contents_.out
  std::vector<Vertex> arrived_;
};

}  // namespace freshet::triangles
