// Alerts for each edge that closes a short cycle, and counts for each vertex those whose cycle it is on.
//
// Exact because each search reads the rows as they were at its edge's position.
#include <map>
#include <unordered_map>

#include <freshet/round.hpp>

#include "kernels/cycles/cycle_search.hpp"

namespace freshet::cycles {
namespace {

class Cycles final : public Analysis {
 public:
  explicit Cycles(CycleKeys const& keys) : keys_(keys) {}

  // The vertices may have been numbered anew, or have gone meanwhile.
  Facts compute(Round& round) override {
    is_counted_.grow(round.cover());
    for (auto& [index, count] : std::exchange(record_.counts, {})) {
      auto const v = round.find_owned(count.name);
      if (!v) continue;
      record_.counts[v->index] = std::move(count);
      is_counted_[*v] = true;
    }
    search_.start(round);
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

  void search(Round& round, std::vector<Alert>& alerts, std::vector<PathStep>& steps) {
    std::vector<CycleSearch::Edge> edges;
    std::vector<double> clocks;
    for (Revision const& revision : round.readers().revisions()) {
      LoggedHalf const& half = revision.half;
      if (!half.inserted || half.side != Side::out || revision.is_birth()) continue;
      edges.push_back(
          {revision.at.position, half.row, half.neighbour, revision.after.time, revision.after.weight});
      clocks.push_back(revision.at.clock);
    }
    search_.open(round);
    search_.run(round, edges, [&](std::size_t place, std::span<PathStep const> way_back) {
      CycleSearch::Edge const& edge = edges[place];
      VertexId const source = way_back.back().vertex;
      alerts.push_back({source,
                        way_back.front().vertex,
                        true,
                        {edge.position, clocks[place]},
                        0,
                        static_cast<std::uint32_t>(way_back.size() + 1)});
      steps.push_back({source, edge.time, edge.weight});
      steps.insert(steps.end(), way_back.begin(), way_back.end());
    });
    search_.close(round);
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

  [[nodiscard]] Facts facts() const {
    Facts all{{"length", std::int64_t{keys_.length}}, {"cycles", record_.total}};
    if (keys_.ordered) all.emplace_back("ordered", true);
    if (keys_.within) all.emplace_back("within", *keys_.within);
    return all;
  }

  CycleKeys keys_;
  CycleSearch search_{keys_};
  Record record_;
  PerVertex<bool> is_counted_;  // or once was
};

}  // namespace
}  // namespace freshet::cycles

namespace freshet {

std::unique_ptr<Analysis> make_cycles(Setup& setup) {
  Keys& given = setup.keys;
  cycles::CycleKeys const keys{cycles::CycleKeys::read_length(given), given.flag("ordered").value_or(false),
                               given.number("within")};
  if (keys.within && *keys.within < 0) given.refuse("within is a share, such as 0.1, and at least 0");
  setup.needs = {.weights = keys.within.has_value(),
                 .times = true,
                 .insertions = keys.ordered,
                 .positions = true,
                 .direction = true,
                 .amounts = keys.within.has_value(),
                 .shows_weights = true};
  return std::make_unique<cycles::Cycles>(keys);
}

}  // namespace freshet
