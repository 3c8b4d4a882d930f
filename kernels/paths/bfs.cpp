// Each reached vertex's distance from a source, and its parent. breadth_first.cpp says why the live search is
// valid, and mender.hpp why the tracked one is exact.
#include <freshet/executor.hpp>

#include "kernels/paths/mender.hpp"

namespace freshet {
namespace {

class Bfs final : public Analysis {
 public:
  explicit Bfs(std::string const& source) : rule_(Heading::forward, {source}), facts_{{"source", source}} {}

  Facts compute(Round& round) override {
    std::vector<Owned> const roots = rule_.roots.find(round);
    search(round, rule_.trees, roots);
    if (round.mode() == Mode::live && round.drops_isolated()) include_reached(round, roots);
    return facts_;
  }

  Facts update(Round& round) override {
    mender_.begin(round);
    mender_.take_changes(round, round.changes());
    return mender_.mend(round) ? facts_ : compute(round);
  }

  Table table(Round& round) override {
    Trees const& trees = rule_.trees;
    auto const column = [&](char const* title, auto const& cell) {
      return round.column(title, cell, [&](Owned v) { return trees.depth[v] != kUnreached; });
    };
    return {column("vertex", [&](Owned v) { return round.id(v); }),
            column("distance", [&](Owned v) { return trees.depth[v]; }),
            column("parent", [&](Owned v) { return round.id(trees.parent[v]); })};
  }

  [[nodiscard]] bool has_witness() const override { return false; }

 private:
  // A source that reaches nobody exists only by an edge into it, which the search has not decided.
  void include_reached(Round& round, std::vector<Owned> const& roots) {
    auto const count = [&](Owned v, std::int64_t& part) { part += rule_.trees.depth[v] == 1 ? 1 : 0; };
    bool exists = round.group().any(
        Executor(round.team()).reduce<std::int64_t>("bfs::neighbours", owned_in(round.cover()), count) > 0);
    for (Owned const source : roots)
      exists = exists || (round.directed() && round.rows().degree(source, Side::in) > 0);
    round.include_only([&](Owned /*v*/) { return exists; });
  }

  FewestHops rule_;
  Mender<FewestHops> mender_{rule_};
  Facts facts_;
};

}  // namespace

std::unique_ptr<Analysis> make_bfs(Setup& setup) {
  std::string const source = setup.named.emplace_back(setup.spell(setup.keys.required_text("source")));
  if (setup.mode == Mode::live && Subnet::in(source))
    setup.keys.refuse("mode=live takes one source; for a subnet use mode=track or mode=copy");
  return std::make_unique<Bfs>(source);
}

}  // namespace freshet
