// `bfs`: each reached vertex's distance from a source, and its parent.
// `reach`: the vertices with a path to a target, and alerts when that changes.
//
// They are one tracker: reach is a search from the targets, against the edges. breadth_first.cpp says why the
// live search is valid, and repair.hpp why the tracked one is exact.
#include <freshet/executor.hpp>

#include "kernels/graph/named_vertices.hpp"
#include "kernels/graph/readers.hpp"
#include "kernels/paths/reach.hpp"
#include "kernels/paths/repair.hpp"

namespace freshet {
namespace {

class Paths : public Analysis {
 public:
  Paths(Heading heading, std::vector<std::string> const& sources, Facts facts)
      : trees_(heading), sources_(sources), facts_(std::move(facts)) {}

  Facts compute(Round& round) override {
    std::vector<Owned> const roots = sources_.find(round);
    search(round, trees_, roots);
    if (round.mode() == Mode::live && round.drops_isolated()) include_reached(round, roots);
    repaired_ = false;
    return facts_;
  }

  Facts update(Round& round) override {
    repaired_ = repair_.run(round, [&](Owned v) { return sources_.contains(round, v); });
    return repaired_ ? facts_ : compute(round);
  }

  [[nodiscard]] bool has_witness() const override { return false; }

 protected:
  [[nodiscard]] bool reached(Owned v) const { return trees_.depth[v] != kUnreached; }

  template <class Cell>
  Column column(Round& round, std::string title, Cell const& cell) const {
    return round.column(std::move(title), cell, [&](Owned v) { return reached(v); });
  }

  Trees trees_;
  Repair repair_{trees_, nullptr};
  bool repaired_ = false;

 private:
  // A source that reaches nobody exists only by an edge into it, which the search has not decided.
  void include_reached(Round& round, std::vector<Owned> const& roots) {
    auto const count = [&](Owned v, std::int64_t& part) { part += trees_.depth[v] == 1 ? 1 : 0; };
    bool exists = round.group().any(
        Executor(round.team()).reduce<std::int64_t>("bfs::neighbours", owned_in(round.cover()), count) > 0);
    for (Owned const source : roots)
      exists = exists || (round.directed() && round.rows().degree(source, Side::in) > 0);
    round.include_only([&](Owned /*v*/) { return exists; });
  }

  NamedVertices sources_;
  Facts facts_;
};

class Bfs final : public Paths {
 public:
  explicit Bfs(std::string const& source) : Paths(Heading::forward, {source}, {{"source", source}}) {}

  Table table(Round& round) override {
    return {column(round, "vertex", [&](Owned v) { return round.id(v); }),
            column(round, "distance", [&](Owned v) { return trees_.depth[v]; }),
            column(round, "parent", [&](Owned v) { return round.id(trees_.parent[v]); })};
  }
};

class Reach final : public Paths {
 public:
  explicit Reach(ReachKeys const& keys) : Paths(keys.heading, keys.roots, keys.facts()) {}

  Table table(Round& round) override {
    return {column(round, "vertex", [&](Owned v) { return round.id(v); })};
  }

  [[nodiscard]] bool has_alerts() const override { return true; }

  std::vector<Alert> alerts(Round& round) override {
    told_.grow({round.cover().owned, 0});
    std::vector<Alert> alerts;
    auto const has_changed = [&](Owned v) { return told_[v] != (reached(v) && round.includes(v)); };
    auto const look_at = [&](Owned v) {
      if (!has_changed(v)) return;
      told_[v] = !told_[v];
      alerts.push_back({round.id(v), round.id(told_[v] ? trees_.parent[v] : v), told_[v]});
    };
    std::ranges::for_each(
        repaired_ ? repair_.moved()
                  : Executor(round.team()).select("reach::alerts", owned_in(round.cover()), has_changed),
        look_at);
    if (repaired_ && round.drops_isolated()) {  // a target stays a root while it does not exist
      std::ranges::for_each(round.readers().presence()->came(), look_at);
      std::ranges::for_each(round.readers().presence()->went(), look_at);
    }
    return alerts;
  }

 private:
  PerVertex<bool> told_;  // what the alerts so far add up to
};

}  // namespace

std::unique_ptr<Analysis> make_bfs(Setup& setup) {
  return std::make_unique<Bfs>(setup.named.emplace_back(setup.keys.required_text("source")));
}

std::unique_ptr<Analysis> make_plain_reach(ReachKeys const& keys) { return std::make_unique<Reach>(keys); }

}  // namespace freshet
