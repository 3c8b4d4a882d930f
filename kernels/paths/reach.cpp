// `reach` with exact alerts, with their paths, or in the order of time. best_paths.hpp and timeline.hpp say
// why it is exact.
#include "kernels/paths/reach.hpp"

#include <freshet/executor.hpp>

#include "kernels/paths/timeline.hpp"
#include "kernels/paths/trace.hpp"

namespace freshet {
namespace {

class DetailedReach final : public Analysis {
 public:
  explicit DetailedReach(ReachKeys const& keys)
      : keys_(keys),
        roots_(keys.roots),
        best_({keys.ordered ? PathRule::By::times : PathRule::By::hops, keys.heading}, roots_) {}

  Facts compute(Round& round) override {
    begin(round);
    best_.search(round, keys_.paths);
    compare(round, Executor(round.team()).select("reach::news", owned_in(round.cover()), [&](Owned v) {
      return is_news(round, v);
    }));
    return keys_.facts();
  }

  Facts update(Round& round) override {
    begin(round);
    changed_.load(round);
    keys_.exact ? replay(round) : go_to_end(round);
    return keys_.facts();
  }

  Table table(Round& round) override {
    return {round.column(
        "vertex", [&](Owned v) { return round.id(v); }, [&](Owned v) { return best_.has_path(v); })};
  }

  [[nodiscard]] bool has_alerts() const override { return true; }
  // Only now is it sure that the round is not dropped.
  std::vector<Alert> alerts(Round& /*round*/) override {
    for (Alert const& alert : alerts_) told_[alert.vertex.index] = alert.reaches;
    return std::move(alerts_);
  }
  std::vector<PathStep> paths() override { return std::move(steps_); }

 private:
  using LinkAt = FunctionRef<BestPaths::Link(Owned, Position)>;

  void begin(Round& round) {
    told_.grow({round.cover().owned, 0});
    alerts_.clear();
    steps_.clear();
  }

  [[nodiscard]] bool is_news(Round const& round, Owned v) const {
    return told_[v] != (best_.has_path(v) && round.includes(v));
  }

  void go_to_end(Round& round) {
    best_.mend(round, changed_, BestPaths::Over::all_edges);
    std::vector<Owned> touched = best_.moved();
    if (Presence const* const presence =
            round.readers().presence()) {  // a root stays one while it does not exist
      touched.insert(touched.end(), presence->came().begin(), presence->came().end());
      touched.insert(touched.end(), presence->went().begin(), presence->went().end());
    }
    std::erase_if(touched, [&](Owned v) { return !is_news(round, v); });
    std::ranges::sort(touched);
    touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
    compare(round, touched);
  }

  void compare(Round& round, std::vector<Owned> const& news) {
    for (Owned const v : news) alerts_.push_back({round.id(v), {}, !told_[v]});
    add_paths(round, [&](Owned v, Position /*position*/) { return best_.link(v); });
  }

  void replay(Round& round) {
    best_.mend(round, changed_, BestPaths::Over::lasting_edges);
    Timeline const timeline(round, best_, changed_);
    auto const alert = [&](Owned v, Instant at, bool has_path) {
      alerts_.push_back({round.id(v), {}, has_path, at});
    };
    if (Presence const* const presence = round.readers().presence()) {
      presence->replay(
          round, [&](Owned v) { return best_.is_root(v); }, alert);
    } else {
      for (Revision const& revision : round.readers().revisions()) {
        if (revision.is_birth() && best_.is_root(revision.half.row))
          alert(revision.half.row, revision.at, true);
      }
    }
    timeline.for_each_turn(alert);
    add_paths(round, [&](Owned v, Position position) { return timeline.link(v, position); });
    best_.adopt_gains(round, changed_, timeline.gains_at_end());
  }

  void add_paths(Round& round, LinkAt link_at) {
    std::vector<TraceStart> gains;
    for (Alert& alert : alerts_) {
      if (!alert.reaches) continue;
      alert.via = round.id(link_at(alert.vertex.index, alert.at.position).parent);
      gains.push_back({alert.vertex.index, alert.at.position});
    }
    if (!keys_.paths) return;
    std::vector<std::vector<PathStep>> paths = trace_paths(round, gains, [&](Owned v, Position position) {
      BestPaths::Link const link = link_at(v, position);
      return PathStep{round.id(link.parent), link.time};
    });
    auto path = paths.begin();
    for (Alert& alert : alerts_) {
      if (!alert.reaches) continue;
      if (keys_.heading == Heading::forward) turn_round(*path);
      alert.steps = static_cast<std::uint32_t>(path->size());
      steps_.insert(steps_.end(), path->begin(), path->end());
      ++path;
    }
  }

  static void turn_round(std::vector<PathStep>& path) {
    std::ranges::reverse(path);
    for (std::size_t i = 0; i + 1 < path.size(); ++i) path[i].time = path[i + 1].time;
  }

  ReachKeys keys_;
  NamedVertices roots_;
  BestPaths best_;
  ChangedEdges changed_;
  PerVertex<bool> told_;  // what the alerts so far add up to
  std::vector<Alert> alerts_;
  std::vector<PathStep> steps_;
};

}  // namespace

Facts ReachKeys::facts() const {
  Facts all{{heading == Heading::forward ? "from" : "to", roots}};
  if (exact) all.emplace_back("exact", true);
  if (paths) all.emplace_back("paths", true);
  if (ordered) all.emplace_back("ordered", true);
  return all;
}

std::unique_ptr<Analysis> make_reach(Setup& setup) {
  Keys& given = setup.keys;
  auto const from = given.text("from");
  if (from && given.text("to")) given.refuse("give to= or from=, and not both");
  ReachKeys const keys{
      from ? Heading::forward : Heading::backward,
      NamedVertices::read(setup, from ? *from : given.required_text("to"), from ? "source" : "target"),
      given.flag("exact").value_or(false), given.flag("paths").value_or(false),
      given.flag("ordered").value_or(false)};
  setup.needs = {.times = keys.paths || keys.ordered, .spans = keys.ordered, .positions = keys.exact};
  return setup.needs.revisions() ? std::make_unique<DetailedReach>(keys) : make_plain_reach(keys);
}

}  // namespace freshet
