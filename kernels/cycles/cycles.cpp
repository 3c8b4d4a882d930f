// Alerts for each edge that closes a short cycle, and counts for each vertex those whose cycle it is on.
//
// For a new edge u→v it searches for a way back from v to u. Exact because each search reads the rows as they
// were at its edge's position. It keeps nothing of the graph.
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include <freshet/executor.hpp>

#include "kernels/cycles/acyclic.hpp"
#include "kernels/paths/path_search.hpp"

namespace freshet::cycles {
namespace {

class Cycles final : public Analysis {
 public:
  explicit Cycles(std::uint32_t length) : length_(length) {}

  // The vertices may have been numbered anew, or have gone meanwhile.
  Facts compute(Round& round) override {
    is_counted_.grow(round.cover());
    for (auto& [index, count] : std::exchange(record_.counts, {})) {
      auto const v = round.find_owned(count.name);
      if (!v) continue;
      record_.counts[v->index] = std::move(count);
      is_counted_[*v] = true;
    }
    ExactRows& rows = round.readers().exact(kLead);
    arcs_ = 0;
    for (Owned const v : round.owned()) arcs_ += rows.rough_degree(v, Side::out);
    return facts();
  }

  Facts update(Round& round) override {
    std::vector<Alert> alerts;
    std::vector<PathStep> steps;
    search(round, alerts, steps);
    Mail<Visit> visits(round.group().size());
    for (auto step = steps.begin(); Alert const& alert : alerts) {
      for (PathStep const& on : std::span(std::exchange(step, step + alert.steps), alert.steps - 1))
        visits.post(on.vertex.owner, {on.vertex.index, alert.at.position});
    }
    std::int64_t const found = round.group().exchange(visits, std::ssize(alerts));
    round.give_alerts(std::move(alerts), std::move(steps));
    record_.total += found;
    count(round, visits.take_all());
    return facts();
  }

  Table table(Round& round) override {
    std::vector<VertexId> vertices;
    std::vector<std::int64_t> counts;
    for (auto const& [index, count] : record_.counts) {
      vertices.push_back(round.id(Owned{index}));
      counts.push_back(count.alerts);
    }
    return {{"vertex", std::move(vertices)}, {"cycles", std::move(counts)}};
  }

  [[nodiscard]] bool has_alerts() const override { return true; }
  [[nodiscard]] bool is_exact() const override { return true; }
  [[nodiscard]] AlertDetails describe(Alert const& /*alert*/, std::string const& /*via*/) const override {
    return {{}, "closes a cycle"};
  }
  void go_on_from(Analysis& earlier) override { record_ = std::move(dynamic_cast<Cycles&>(earlier).record_); }

 private:
  struct Count {
    std::string name;
    std::int64_t alerts = 0;
  };
  struct Record {
    std::int64_t total = 0;
    std::unordered_map<std::int32_t, Count> counts;
  };
  // An alert's cycle passes through a vertex.
  struct Visit {
    Owned vertex;
    Position position;
  };
  struct Progress {
    double cost;  // of the round's searches so far, in halves
    double size;  // of the graph
    bool goes_on;

    Progress operator+(Progress const& other) const {
      return {cost + other.cost, size + other.size, goes_on || other.goes_on};
    }
  };

  // Where there are few cycles, each search may read much of the graph in vain. So once the searches have
  // paid for it, the vertices that are on no cycle are found, and their edges are passed over.
  void search(Round& round, std::vector<Alert>& alerts, std::vector<PathStep>& steps) {
    constexpr double kPassesThatPay = 16;
    changed_.load(round);
    changed_.gather_all();
    for (LoggedHalf const& half : round.changes())
      arcs_ += half.side != Side::out ? 0 : half.inserted ? 1 : -1;
    std::span<Revision const> const revisions = round.readers().revisions();
    std::optional<PerVertex<bool>> is_acyclic;
    std::vector<Revision const*> edges;
    std::vector<PathSearch::Query> queries;
    auto const add_alert = [&](std::size_t query, std::span<PathStep const> way_back) {
      VertexId const source = way_back.back().vertex;
      alerts.push_back({source, way_back.front().vertex, true, edges[query]->at, 0,
                        static_cast<std::uint32_t>(way_back.size() + 1)});
      steps.push_back({source, edges[query]->after.time});
      steps.insert(steps.end(), way_back.begin(), way_back.end());
    };
    Progress mine{0, arcs_ + round.cover().owned, true};
    for (auto next = revisions.begin();;) {
      edges.clear();
      queries.clear();
      for (; next != revisions.end() && edges.size() < PathSearch::queries_at_once(round); ++next) {
        LoggedHalf const& half = next->half;
        if (!half.inserted || half.side != Side::out || next->is_birth()) continue;
        if (is_acyclic && (*is_acyclic)[half.row]) continue;
        edges.push_back(&*next);
        queries.push_back({next->at.position, round.id(half.neighbour), round.id(half.row), length_ - 1});
      }
      mine.cost += static_cast<double>(search_.run(round, changed_, Side::out, queries, add_alert));
      mine.goes_on = next != revisions.end();
      Progress const all = round.group().sum(mine);
      if (!all.goes_on) return;
      if (!is_acyclic && all.cost > kPassesThatPay * all.size) is_acyclic = find_acyclic(round, changed_);
    }
  }

  // A vertex that is dropped takes its count with it.
  void count(Round& round, std::vector<Visit> const& visits) {
    std::map<std::int32_t, Position> went;  // when each last lost all its edges
    if (Presence const* const presence = round.readers().presence()) {
      is_counted_.grow(round.cover());
      for (Visit const& visit : visits) is_counted_[visit.vertex] = true;
      presence->replay(
          round, [&](Owned v) { return is_counted_[v]; },
          [&](Owned v, Instant at, bool has_come) {
            if (!has_come) went[v.index] = at.position;
          });
    }
    for (auto const& [index, position] : went) record_.counts.erase(index);
    for (auto const [v, position] : visits) {
      if (auto const gone = went.find(v.index); gone != went.end() && gone->second > position) continue;
      if (Count& count = record_.counts[v.index]; count.alerts++ == 0) count.name = round.name(v).spelling();
    }
  }

  [[nodiscard]] Facts facts() const { return {{"length", std::int64_t{length_}}, {"cycles", record_.total}}; }

  std::uint32_t length_;
  ChangedEdges changed_;
  PathSearch search_;
  Record record_;
  PerVertex<bool> is_counted_;  // or once was
  double arcs_ = 0;             // from this rank's vertices, roughly
};

}  // namespace
}  // namespace freshet::cycles

namespace freshet {

std::unique_ptr<Analysis> make_cycles(Setup& setup) {
  constexpr std::uint64_t kLongest = 64;
  std::uint64_t const length = setup.keys.count("length").value_or(4);
  if (length < 2 || length > kLongest)
    setup.keys.refuse(fmt::format("length must be from 2 to {}", kLongest));
  setup.needs = {.times = true, .positions = true, .direction = true};
  return std::make_unique<cycles::Cycles>(static_cast<std::uint32_t>(length));
}

}  // namespace freshet
