// For each edge u→v that a round has brought: a shortest path from v back to u, in the graph at that edge's
// own position.
//
// A search grows from both ends, a level at a time, on the side whose rows are shorter. For its last edge,
// and before a level that would be costly, it only looks for an edge between the two sides, and a long row is
// then probed and not read. So a hub's row is read only if both sides must go on through hubs. Many searches
// go in step, and share their messages.
#pragma once

#include "kernels/graph/changed_edges.hpp"
#include "kernels/graph/id_map.hpp"

namespace freshet::cycles {

class Searches {
 public:
  // Gets the edge's revision, and the cycle from u back to u.
  using Found = FunctionRef<void(Revision const&, std::span<PathStep const>)>;

  explicit Searches(std::uint64_t length) : length_(length) {}

  // Collective.
  void run(Round& round, Found found);

 private:
  struct Reached {
    VertexId vertex;
    std::uint32_t by;  // its place in the list; an end is its own
    double time;       // of the edge from there
  };
  // What has been reached from one end, by levels, each in the order of its vertices.
  struct Front {
    std::vector<Reached> reached;
    std::vector<std::uint32_t> levels;  // where each starts
    std::vector<std::uint64_t> rows;    // the rough lengths of the last level's; empty until they are known

    void start(VertexId end);
    [[nodiscard]] std::span<Reached const> last() const { return std::span(reached).subspan(levels.back()); }
    [[nodiscard]] Reached const* find(VertexId vertex, std::size_t level) const;
    void add_level(std::vector<Reached>& found);
  };
  enum class Move { wait, meet, grow };
  struct Search {
    Revision const* edge = nullptr;  // null once it is over
    std::array<Front, 2> fronts;     // by the side that it follows: out from v, and in to u
    bool has_probed = false;         // between these two levels
    Move move = Move::wait;
    Side side = Side::out;

    Front& front(Side of) { return fronts.at(static_cast<std::size_t>(of)); }
    // Whether that vertex of the moving side is asked about each of the other's, and not for its row.
    bool probes(std::size_t at);
  };
  struct Question {
    Position position;
    Owned vertex;
    Side side;
    std::optional<VertexId> only;  // this neighbour
  };

  void measure_rows(Round& round, std::span<Search> searches) const;
  std::uint64_t choose_move(Search& search) const;
  static void ask(Search& search, Mail<Question>& questions);
  void answer(Round& round, Mail<Question> const& questions, Mail<PathStep>& answers) const;
  void take_answers(Round& round, Search& search, Mail<PathStep> const& answers, PerRank<std::size_t>& read,
                    Found found);
  void report(Round& round, Search& search, Reached const& from, PathStep to, Found found);

  std::uint64_t length_;
  ChangedEdges changed_;
  IdMap<Vertex> ghosts_;
  std::vector<Search> searches_;
  std::vector<Reached> level_;
  std::vector<PathStep> cycle_;
};

}  // namespace freshet::cycles
