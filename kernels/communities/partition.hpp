// A partition into communities that is spread over the ranks, with the running totals of its modularity.
//
// Like a vertex, a community has an owner, which keeps its volume and tells the other ranks that know of it.
#pragma once

#include "kernels/communities/modularity.hpp"
#include "kernels/communities/units.hpp"
#include "kernels/graph/id_map.hpp"
#include "kernels/graph/simple_graph.hpp"
#include "kernels/graph/sparse_shares.hpp"

namespace freshet::communities {

// As one rank knows it. Every rank knows it by a VertexId: its owner, and its number there.
enum class Community : std::int32_t {};

struct Move {
  Owned vertex;
  Community to;
};

class Partition {
 public:
  // Collective. Each vertex and ghost is in the community of its leader, and `inside` of this rank's halves
  // are within one. With `units`, halves, degrees and volumes are counted in those.
  Partition(Round& round, SimpleGraph const& graph, Units const* units, FunctionRef<VertexId(Vertex)> leader,
            std::int64_t inside);

  // ---- Local.

  [[nodiscard]] Round& round() const { return round_; }
  [[nodiscard]] std::int64_t degree(Owned v) const {
    return units_ != nullptr ? units_->degree(v) : graph_.degrees()[v];
  }
  [[nodiscard]] std::int64_t halves() const { return units_ != nullptr ? units_->halves() : graph_.halves(); }
  [[nodiscard]] SimpleGraph const& graph() const { return graph_; }
  // Calls `visit(worker, v, neighbours, units)`, with direction ignored.
  template <class Range, class Visit>
  void for_rows(char const* label, Range const& vertices, Visit const& visit) const {
    if (units_ == nullptr) {
      return for_each_adjacency(round_, label, vertices, [&](Worker worker, Owned v, Neighbours row) {
        visit(worker, v, row, RowUnits{});
      });
    }
    Executor const exec(round_.team());
    exec.for_each(label, in_chunks(vertices), [&](Owned v) {
      auto const [row, units] = units_->row(exec.worker(), v);
      visit(exec.worker(), v, row, units);
    });
  }
  [[nodiscard]] Community of(Vertex v) const { return now_[v]; }
  [[nodiscard]] std::size_t known() const { return ids_.size(); }  // every Community is below it
  [[nodiscard]] VertexId id(Community c) const { return ids_[static_cast<std::size_t>(c)]; }
  [[nodiscard]] std::int64_t volume(Community c) const { return volumes_[static_cast<std::size_t>(c)]; }
  [[nodiscard]] std::vector<Owned> vertices_with_edges() const;
  // This rank's number for a community. One that is new to it has its volume after the next apply().
  Community find(VertexId id);
  // Returns a new community that this rank owns, without members.
  Community create();
  // The vertices that have moved since the last call, some of them twice.
  std::vector<Owned> take_moved() { return std::exchange(moved_, {}); }

  // ---- Collective.

  // Takes in a round's new vertices, each alone, and its changed edges.
  void follow(std::span<ChangedRow const> changed);
  // Makes all ranks' moves at once.
  void apply(std::span<Move const> moves);
  // Returns the *active* vertices: those around which enough has changed, since they were last returned, that
  // a move may pay.
  std::vector<Owned> take_active();
  double modularity();
  // For each Community that has an owned member, the least of all its members.
  std::vector<VertexId> least_members();

 private:
  // A rank that is told each new volume of a community that is owned here.
  struct Subscriber {
    Rank rank;
    Community community;  // as that rank knows it
    std::uint32_t next;   // 0 ends a list
  };

  Community add(VertexId id);
  void adopt_new_vertices();
  void follow_weights();
  void settle_volumes();
  void recount_around(std::span<Move const> moves);

  Round& round_;
  SimpleGraph const& graph_;
  Units const* units_;
  PerVertex<Community> now_;
  PerVertex<Community> before_;  // differs only within apply()

  std::vector<Owned> moved_;

  std::vector<VertexId> ids_;
  std::vector<std::int64_t> volumes_;
  IdMap<Community> foreign_;
  std::vector<Community> unsubscribed_;  // foreign ones whose owners have not heard from this rank
  std::vector<std::uint32_t> newest_subscriber_;
  std::vector<Subscriber> subscribers_{Subscriber{}};
  SparseSums<Community> growth_;  // of volumes, until they are settled

  SparseShares<std::uint32_t> new_disturbances_;
  PerVertex<std::uint32_t>
      disturbances_;  // the changed edges and moved neighbours since a vertex was returned

  // Their sums over the ranks are the halves within communities, and the squared volumes.
  std::int64_t inside_;
  Wide squares_ = 0;
};

}  // namespace freshet::communities
