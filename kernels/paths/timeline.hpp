// The best paths at every position of a round, for all positions at once.
//
// BestPaths has those over the lasting edges, which hold throughout. Each changed edge is there for some
// stretches of positions. An offer carries such a stretch, which the edges further on cut down to their own.
// So only the vertices that a changed edge does better for get a timeline, and a round takes as many
// exchanges as the longest such path has edges.
#pragma once

#include <deque>
#include <map>

#include "kernels/paths/best_paths.hpp"

namespace freshet {

class Timeline {
 public:
  // Collective.
  Timeline(Round& round, BestPaths const& lasting, ChangedEdges const& changed);

  // Tells when each owned vertex gained or lost its path, in order for each. Not for roots.
  void for_each_turn(FunctionRef<void(Owned, Instant, bool has_path)> visit) const;
  // For a vertex that has a path then.
  [[nodiscard]] BestPaths::Link link(Owned v, Position position) const;
  [[nodiscard]] std::vector<BestPaths::Gain> gains_at_end() const;

 private:
  // From its position until the next one's.
  struct Stretch {
    double clock;
    double cost;
    BestPaths::Link link;
    bool is_news;
    // From here until there, no cost is above this. So offers that are no better skip ahead.
    Position covered_until{};
    double covered_cost = kNoPath;
  };
  // What a vertex has to pass on, in order.
  struct News {
    Instant from;
    Instant until;
    double cost;
    // Of this and those that follow without a gap.
    Instant last_until = until;
    double worst = cost;
  };
  struct Line {
    std::map<Position, Stretch> stretches;
    bool is_queued = false;
  };
  struct Offer {
    Instant from;
    Instant until;
    double cost;
    Owned heir{};
    BestPaths::Link link{};
  };

  void pass_on(Owned v);
  void offer_over(Owned v, Vertex heir, Instant from, Instant until, EdgeValues const& edge,
                  std::span<News const> news);
  void take(Offer const& offer);

  Round& round_;
  BestPaths const& lasting_;
  ChangedEdges const& changed_;
  std::unordered_map<std::int32_t, Line> lines_;
  std::deque<Owned> queue_;
  std::vector<News> news_;  // of the vertex at hand
  double best_news_ = kNoPath;
  Mail<Offer> mail_;
};

}  // namespace freshet
