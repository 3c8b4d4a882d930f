// `bfs`: each reached vertex's distance from a source, and its parent.
// `reach`: the vertices with a path to a target, and alerts when that changes.
//
// They are one tracker: reach is a search from the targets, against the edges. breadth_first.cpp says why the
// live search is valid, and repair.hpp why the tracked one is exact.
#include <set>
#include <unordered_set>

#include <freshet/executor.hpp>

#include "kernels/paths/repair.hpp"

namespace freshet {
namespace {

class Paths : public Analysis {
 public:
  Paths(Heading heading, std::vector<std::string> const& sources, Facts facts)
      : trees_(heading), sources_(sources.begin(), sources.end()), facts_(std::move(facts)) {
    for (std::string const& source : sources_) codes_.insert(Name::of(source).code);
  }

  Facts compute(Round& round) override {
    std::vector<Owned> roots;
    for (std::string const& source : sources_) {
      if (auto const v = round.find_owned(source)) roots.push_back(*v);
    }
    search(round, trees_, roots);
    repaired_ = false;
    return facts_;
  }

  Facts update(Round& round) override {
    repaired_ = repair_.run(round, [&](Owned v) {
      return codes_.contains(round.name(v).code) && sources_.contains(round.name(v).spelling());
    });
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
  std::set<std::string> sources_;
  std::unordered_set<std::uint64_t> codes_;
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
  explicit Reach(std::vector<std::string> const& targets)
      : Paths(Heading::backward, targets, {{"to", targets}}) {}

  Table table(Round& round) override {
    return {column(round, "vertex", [&](Owned v) { return round.id(v); })};
  }

  [[nodiscard]] bool has_alerts() const override { return true; }

  std::vector<Alert> alerts(Round& round) override {
    told_.grow(round.cover());
    std::vector<Alert> alerts;
    auto const look_at = [&](Owned v) {
      if (std::exchange(told_[v], reached(v)) == reached(v)) return;
      alerts.push_back({round.id(v), round.id(reached(v) ? trees_.parent[v] : v), reached(v)});
    };
    auto const has_changed = [&](Owned v) { return told_[v] != reached(v); };
    std::ranges::for_each(
        repaired_ ? repair_.moved()
                  : Executor(round.team()).select("reach::alerts", owned_in(round.cover()), has_changed),
        look_at);
    return alerts;
  }

 private:
  PerVertex<bool> told_;  // what the alerts so far add up to
};

}  // namespace

std::unique_ptr<Analysis> make_bfs(Setup& setup) {
  return std::make_unique<Bfs>(setup.named.emplace_back(setup.keys.required_text("source")));
}

std::unique_ptr<Analysis> make_reach(Setup& setup) {
  std::string const to = setup.keys.required_text("to");
  auto const targets = to.starts_with('@') ? setup.read_names(to.substr(1)) : std::vector{to};
  if (targets.empty()) setup.keys.refuse(to.substr(1) + " names no target");
  setup.named = targets;
  return std::make_unique<Reach>(targets);
}

}  // namespace freshet
