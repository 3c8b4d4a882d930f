// Keeps a tracker's communities connected, by a spanning tree of each.
//
// Every parent is shallower than its child, and in the same community. A vertex is *lost* if it moves, or if
// it is left without a parent and no shallower neighbour will do. Lost vertices then join the tree of their
// community wherever they touch it. Those that cannot have come apart from it, and each piece becomes a
// community.
#pragma once

#include <limits>

#include "kernels/communities/partition.hpp"

namespace freshet::communities {

// All methods are collective.
class Forest {
 public:
  // For communities that are connected, each with its leader as the root.
  Forest(Partition& partition, PerVertex<VertexId> const& leaders);

  // After a round's changes and the moves that followed them.
  void mend(std::span<ChangedRow const> changed, std::span<Owned const> moved);

 private:
  using Depth = std::int64_t;
  static constexpr Depth kLost = std::numeric_limits<Depth>::max();
  static constexpr VertexId kNobody{{-1}, Rank{-1}};

  struct Node {
    VertexId parent = kNobody;
    VertexId piece = kNobody;  // within mend(): the root of the piece that it came apart with
  };
  struct Offer {
    Owned vertex;
    Node node;
    Depth depth;
  };
  // With a depth, that of a ghost. Without, an owned vertex's neighbour is lost.
  struct News {
    Vertex vertex;
    std::optional<Depth> depth;
    VertexId lost;
  };

  void admit_new_vertices();
  void lose(Owned v);
  void find_lost();
  std::optional<Vertex> shallower_neighbour(Owned v);
  void take(Offer const& offer);
  void grow();
  void spread_pieces();
  void split_off(std::span<Owned const> apart);
  void tell_mirrors(Owned v);
  bool exchange_news();

  Partition& partition_;
  Round& round_;
  PerVertex<Depth> depths_;
  PerVertex<Node> nodes_;  // of the owned vertices
  std::vector<Owned> queue_;
  std::vector<Owned> lost_;
  Mail<News> news_;
};

}  // namespace freshet::communities
