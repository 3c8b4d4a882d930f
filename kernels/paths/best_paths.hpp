// The best path from a root to each vertex, by any PathRule, kept from round to round.
//
// A change matters if it worsens the edge to a parent. The orphan then adopts a neighbour that is strictly
// better and gives the same cost, which cannot be its descendant; or else it is lost, and orphans its
// children. The lost ones, and the ends of changed edges, then take the best that a neighbour offers and pass
// it on. A parent changes only for a strict gain, so there are no circles. Exact because every row is read as
// it was at the round's position.
#pragma once

#include <queue>

#include "kernels/graph/named_vertices.hpp"
#include "kernels/paths/path_rule.hpp"

namespace freshet {

// Methods that take a Round are collective.
class BestPaths {
 public:
  struct Link {
    Vertex parent;  // a root is its own
    double time;    // the latest of the edge to it
  };
  struct Gain {
    Owned vertex;
    double cost;
    Link link;
  };
  enum class Over { all_edges, lasting_edges };

  BestPaths(PathRule given, NamedVertices const& roots) : rule(given), roots_(roots) {}

  // From scratch, in a tracker's round or on a copy.
  void search(Round& round, bool with_times);
  // After a round's changes. Over the lasting edges, each path holds at all of the round's positions.
  void mend(Round& round, ChangedEdges const& changed, Over over);
  // After that: all that the other edges add at its end.
  void adopt_gains(Round& round, ChangedEdges const& changed, std::span<Gain const> gains);

  [[nodiscard]] double cost(Vertex v) const { return costs_[v]; }
  [[nodiscard]] bool has_path(Vertex v) const { return costs_[v] != kNoPath; }
  [[nodiscard]] bool is_root(Owned v) const { return has_path(v) && links_[v].parent == Vertex(v); }
  [[nodiscard]] Link const& link(Owned v) const { return links_[v]; }
  // The owned vertices that mend() has touched, some more than once.
  [[nodiscard]] std::vector<Owned> const& moved() const { return moved_; }
  // On this rank, whether a sum of weights has ever been too great for a double.
  [[nodiscard]] bool has_overflowed() const { return overflowed_; }

  PathRule const rule;

 private:
  // A ghost's new cost; or, for an owned `heir`, the cost by way of that ghost.
  struct Note {
    Link from;
    std::optional<Owned> heir;
    double cost;
  };
  using Waiting = std::pair<double, Owned>;

  void search_by_hops(Round& round, std::vector<Owned> const& roots, bool with_times);
  void admit_new_vertices(Round& round);
  void find_lost(Round& round);
  void lose(Round& round, Owned v);
  void spread(Round& round, bool tells_mirrors);
  void refresh_times(Round& round, ChangedEdges const& changed);
  void offer(Owned v, Link link, double cost);
  void tell_mirrors(Round& round, Owned v);
  void tell_heir(Round& round, Owned v, Vertex heir, double time, double cost);
  double extend(double cost, EdgeValues const& edge);
  template <class Visit>
  void for_row(Round& round, Owned v, Side side, Visit const& visit) const;
  [[nodiscard]] bool leads_back(Round const& round, LoggedHalf const& half) const {
    return !round.directed() || half.side != rule.onward();
  }

  NamedVertices const& roots_;
  PerVertex<double> costs_;  // of ghosts too
  PerVertex<Link> links_;
  ChangedEdges const* lasting_of_ = nullptr;  // while only the lasting edges count
  std::vector<Owned> orphans_;
  std::vector<Owned> moved_;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
  std::optional<Mail<Note>> mail_;
  bool overflowed_ = false;
};

}  // namespace freshet
