// Shortest paths between two ends, each in the graph at a position of its own within a tracker's round.
//
// A search grows from both ends, a level at a time, on the side whose rows are shorter. For its last edge,
// and before a level that would be costly, it only looks for an edge between the two sides, and a long row is
// then probed and not read. So a hub's row is read only if both sides must go on through hubs, and no search
// reads more than a few times the graph. Many searches go in step, and share their messages. They form a
// *crew*, and each worker takes one.
//
// In time order, the start's side knows the earliest arrival at each vertex, and the goal's the latest
// departure. A vertex joins a later level again if more edges give it a better time.
#pragma once

#include <array>

#include "kernels/graph/moving_times.hpp"

namespace freshet {

class PathSearch {
 public:
  static std::size_t queries_at_once(Round const& round) { return kQueriesInCrew * round.team().size(); }

  struct Query {
    Position position;
    VertexId start;
    std::optional<VertexId> goal;  // or else any of those that were added
    std::uint32_t most_edges;
    double latest = kNoTime;  // in time order, of the last edge
    double weight = 1;        // that those of the edges are to be near
  };
  // Which paths count.
  struct Rules {
    MovingTimes const* in_time_order = nullptr;
    std::optional<double> within{};  // this share of the query's weight
  };
  // Gets a query's place, and its path with both ends.
  using Found = FunctionRef<void(std::size_t query, std::span<PathStep const> path)>;

  PathSearch() = default;
  explicit PathSearch(Rules const& rules) : rules_(rules) {}

  // Local.
  void add_goal(VertexId goal) {
    if (goals_.find(goal) == nullptr)
      goals_.add({goal, static_cast<std::uint32_t>(goals_.reached.size()), kNoTime});
  }

  // Collective. Paths follow the rows of the side `toward`. Returns about how many halves this rank's queries
  // have cost.
  std::uint64_t run(Round& round, ChangedEdges const& changed, Side toward, std::span<Query const> queries,
                    Found found);

 private:
  static constexpr std::size_t kQueriesInCrew = 256;

  struct Reached {
    VertexId vertex;
    std::uint32_t by;  // its place in the list; an end is its own
    double time;       // of the edge from there
    double weight = 1;
  };

  // What has been reached from one end, by levels.
  struct Front {
    std::vector<Reached> reached;
    IdMap<std::uint32_t> places;  // in there, once they are many
    std::uint32_t levels = 1;
    std::uint32_t last_level = 0;     // where it starts
    std::vector<std::uint64_t> rows;  // the rough lengths of the last level's; empty until they are known

    void start(VertexId end);
    [[nodiscard]] std::span<Reached const> last() const { return std::span(reached).subspan(last_level); }
    // Its last place in the list.
    [[nodiscard]] Reached const* find(VertexId vertex) const;
    void add(Reached const& next);
  };

  enum End { kStart, kGoal };
  enum class Move { wait, meet, grow };
  struct Search {
    Query const* query = nullptr;  // null once it is over
    std::array<Front, 2> fronts;   // by End
    // Stands for the goal's front until that has to move, so that many goals do not cost each search a copy.
    Front const* shared_goals = nullptr;
    bool has_probed = false;  // between these two levels
    Move move = Move::wait;
    End moving = kStart;
    std::vector<PathStep> path;  // empty until the two sides have met

    [[nodiscard]] Front const& front(End end) const {
      return end == kGoal && shared_goals != nullptr ? *shared_goals : fronts.at(end);
    }
    [[nodiscard]] Front const& other() const { return front(moving == kStart ? kGoal : kStart); }
    [[nodiscard]] bool is_at_last_edge() const {
      return front(kStart).levels + front(kGoal).levels - 1 == query->most_edges;
    }
    // In time order: how early a path can be there, or from the goal's end, how late.
    [[nodiscard]] double bound(End end, Reached const& reached) const;
    // Whether that vertex of the moving side is asked about each of the other's, and not for its row.
    [[nodiscard]] bool probes(std::size_t at) const;
  };

  struct Question {
    Position position;
    Owned vertex;
    Side side;
    std::optional<VertexId> only;  // this neighbour
    double bound;
    double weight;
  };

  struct RowOf {
    Owned vertex;
    Side side;
  };
  struct alignas(kCacheLine) Crew {
    explicit Crew(int given) : ranks(given) {}

    int ranks;
    std::span<Search> searches;  // up to the last that is not over
    Mail<RowOf> rows{ranks};
    Mail<std::uint64_t> lengths{ranks};  // of those
    Mail<Question> questions{ranks};
    Mail<PathStep> answers{ranks};
    std::uint64_t cost = 0;
    std::vector<Reached> level;
  };

  [[nodiscard]] Side side_of(End end) const { return end == kStart ? toward_ : opposite(toward_); }
  void start(std::span<Search> searches, std::span<Query const> queries) const;
  // A crew's steps for one level, in this order. An exchange follows each but the last.
  void ask_lengths(Crew& crew) const;
  static void give_lengths(ExactRows& rows, ChangedEdges const& changed, Crew& crew);
  void ask_rows(Crew& crew) const;
  void give_rows(Round const& round, ExactRows& rows, ChangedEdges const& changed, Crew& crew) const;
  void take_rows(Crew& crew) const;

  template <class Visit>
  void for_unmeasured(Crew& crew, Visit const& visit) const;
  static std::uint64_t choose_move(Search& search);
  void ask(Search const& search, Mail<Question>& questions) const;
  void answer(Round const& round, ExactRows& rows, ChangedEdges const& changed, Question const& asked,
              std::vector<PathStep>& steps) const;
  void take_answers(Search& search, Crew& crew, PerRank<std::size_t>& read) const;
  [[nodiscard]] bool meets(Search const& search, Reached const& next) const;
  void add_level(Search& search, std::span<Reached const> found) const;
  static void join(Search& search, Reached const& from, PathStep const& to);

  Rules rules_;
  Side toward_ = Side::out;
  Front goals_;
  IdMap<Vertex> ghosts_;
  std::vector<Search> searches_;
};

}  // namespace freshet
