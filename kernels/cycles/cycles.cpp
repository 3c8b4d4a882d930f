// Alerts for each edge that closes a short cycle, and counts them by the edge's source.
//
// Exact because each search reads the rows as they were at its edge's position. It keeps nothing of the
// graph.
#include <unordered_set>

#include <fmt/format.h>

#include "kernels/cycles/search.hpp"

namespace freshet::cycles {
namespace {

class Cycles final : public Analysis {
 public:
  explicit Cycles(std::uint64_t length) : length_(static_cast<std::int64_t>(length)), searches_(length) {}

  // The vertices may have been numbered anew, or have gone meanwhile.
  Facts compute(Round& round) override {
    begin();
    for (auto& [index, count] : std::exchange(record_.counts, {})) {
      if (auto const v = round.find_owned(count.name)) record_.counts[v->index] = std::move(count);
    }
    return facts(record_.total);
  }

  Facts update(Round& round) override {
    begin();
    searches_.run(round, [&](Revision const& edge, std::span<PathStep const> cycle) {
      alerts_.push_back(
          {cycle[0].vertex, cycle[1].vertex, true, edge.at, 0, static_cast<std::uint32_t>(cycle.size())});
      steps_.insert(steps_.end(), cycle.begin(), cycle.end());
    });
    if (Presence const* const presence = round.readers().presence()) {
      std::unordered_set<std::int32_t> alerted;
      for (Alert const& alert : alerts_) alerted.insert(alert.vertex.index.index);
      presence->replay(
          round, [&](Owned v) { return record_.counts.contains(v.index) || alerted.contains(v.index); },
          [&](Owned v, Instant at, bool has_come) {
            if (!has_come) went_[v.index] = at.position;
          });
    }
    found_ = round.group().sum(std::ssize(alerts_));
    return facts(record_.total + found_);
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
  [[nodiscard]] AlertKind alert_kind() const override { return AlertKind::cycle; }
  // Only now is it sure that the round is not dropped. A vertex that is dropped takes its count with it.
  std::vector<Alert> alerts(Round& round) override {
    record_.total += found_;
    for (auto const& [index, position] : went_) record_.counts.erase(index);
    for (Alert const& alert : alerts_) {
      Owned const u = alert.vertex.index;
      if (auto const gone = went_.find(u.index); gone != went_.end() && gone->second > alert.at.position)
        continue;
      if (Count& count = record_.counts[u.index]; count.alerts++ == 0) count.name = round.name(u).spelling();
    }
    return std::move(alerts_);
  }
  std::vector<PathStep> paths() override { return std::move(steps_); }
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

  void begin() {
    alerts_.clear();
    steps_.clear();
    went_.clear();
    found_ = 0;
  }

  [[nodiscard]] Facts facts(std::int64_t total) const { return {{"length", length_}, {"cycles", total}}; }

  std::int64_t length_;
  Searches searches_;
  Record record_;
  // Of the latest round:
  std::vector<Alert> alerts_;
  std::vector<PathStep> steps_;
  std::map<std::int32_t, Position> went_;  // when each last lost all its edges
  std::int64_t found_ = 0;                 // over all ranks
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
  return std::make_unique<cycles::Cycles>(length);
}

}  // namespace freshet
