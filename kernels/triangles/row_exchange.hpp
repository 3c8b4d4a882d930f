// Carries a vertex's lists of neighbours to other ranks, a bounded amount at a time.
#pragma once

#include <freshet/round.hpp>

#include "kernels/graph/id_map.hpp"

namespace freshet::triangles {

// On arrival it is in the receiver's indices, and lacks the vertices that no row there has ever held.
struct SentRow {
  Vertex vertex;
  Neighbours row;
  Neighbours gained;
  Neighbours lost;
};

class RowExchange {
 public:
  explicit RowExchange(Round& round);

  // Collective. Calls `pack(i)` for each i below `count`, and `take` with each delivery.
  void run(std::size_t count, FunctionRef<void(std::size_t)> pack,
           FunctionRef<void(std::span<SentRow const>)> take);

  // Within `pack`: sends the sent to the owner of a neighbour, unless it is already on its way there.
  void send(SentRow const& sent, Vertex neighbour);

 private:
  struct Header {
    Owned vertex;
    std::uint32_t row, gained, lost;  // lengths
  };

  std::vector<SentRow> unpack();
  Neighbours translate(std::span<VertexId const>& ids, std::uint32_t count);

  Round& round_;
  IdMap<Vertex> ghosts_;
  Mail<Header> headers_;
  Mail<VertexId> contents_;
  std::size_t load_ = 0;  // of contents_.out
  std::vector<Vertex> arrived_;
};

}  // namespace freshet::triangles
