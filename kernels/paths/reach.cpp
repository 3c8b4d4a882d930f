// The vertices with a path to a target, and an alert when one gains or loses it. It is a search from the
// targets, against the edges. mender.hpp and timeline.hpp say why it is exact.
#include <freshet/executor.hpp>

#include "base/runs.hpp"
#include "kernels/paths/path_alerts.hpp"
#include "kernels/paths/span_length.hpp"
#include "kernels/paths/timeline.hpp"

namespace freshet {
namespace {

struct ReachKeys {
  Heading heading;
  std::vector<std::string> roots;
  bool exact;
  bool paths;
  bool ordered;

  [[nodiscard]] Facts facts() const {
    Facts all{{heading == Heading::forward ? "from" : "to", roots}};
    if (exact) all.emplace_back("exact", true);
    if (paths) all.emplace_back("paths", true);
    if (ordered) all.emplace_back("ordered", true);
    return all;
  }
};

// Gives the net difference of each round.
template <class Rule>
class Reach : public Analysis {
 public:
  explicit Reach(ReachKeys const& keys) : keys_(keys), rule_(keys.heading, keys.roots) {}

  Facts compute(Round& round) override {
    if constexpr (kIsOrdered) {
      rule_.changed.clear(round);
      rule_.times.load(round);
      mender_.search(round, rule_.roots.find(round));
    } else {
      search(round, rule_.trees, rule_.roots.find(round));
    }
    all_may_differ_ = true;
    return give_difference(round);
  }

  Facts update(Round& round) override {
    if constexpr (std::is_same_v<Rule, FewestHops>) {
      mender_.begin(round);
      mender_.take_changes(round, round.changes());
      if (!mender_.mend(round)) return compute(round);
    } else if constexpr (kIsOrdered) {
      mender_.begin(round);
      rule_.open(round, true);
      rule_.go_to_end(round);
      mender_.take_changes(round, round.readers().revisions());
      bool const is_mended = mender_.mend(round);
      rule_.close(round);
      if (!is_mended) return compute(round);
    }
    may_differ(round, mender_.moved());
    if (Presence const* const presence = round.readers().presence()) {  // a root stays one while it is gone
      may_differ(round, presence->came());
      may_differ(round, presence->went());
    }
    return give_difference(round);
  }

  Table table(Round& round) override {
    return {round.column(
        "vertex", [&](Owned v) { return round.id(v); }, [&](Owned v) { return has_path(v); })};
  }

  [[nodiscard]] bool has_alerts() const override { return true; }
  [[nodiscard]] bool is_exact() const override { return keys_.exact; }
  [[nodiscard]] AlertDetails describe(Alert const& alert, std::string const& via) const override {
    AlertDetails details{{},
                         !alert.reaches    ? "has no path any more"
                         : alert.steps > 0 ? "has a path"
                                           : "has a path, by " + via};
    details.fields.reserve(2);
    details.fields.emplace_back("reaches", alert.reaches);
    details.fields.emplace_back("via", via);
    return details;
  }

 protected:
  static constexpr bool kIsOrdered = std::is_same_v<Rule, InTimeOrder>;

  [[nodiscard]] bool has_path(Owned v) const { return rule_.trees.depth[v] != kUnreached; }

  // Over an edge whose nearer end has that cost.
  [[nodiscard]] PathStep step_to(VertexId parent, std::optional<EdgeValues> const& edge,
                                 [[maybe_unused]] double cost) const {
    PathStep step{parent, edge.value().time, edge.value().weight};
    if constexpr (kIsOrdered) {
      if (step.time != kNoTime) step.time = rule_.time_at(cost);
    }
    return step;
  }

  // `changed` is as for PathAlerts::give.
  void give(Round& round, std::vector<Alert> alerts, StepAt step_at, ChangedEdges const* changed) {
    told_.grow({round.cover().owned, 0});
    auto const note = [&](Owned v, bool reaches) { told_[v] = reaches; };
    if (keys_.paths) return paths_.give(round, std::move(alerts), step_at, note, changed);
    std::vector<std::pair<Owned, bool>> given;
    given.reserve(alerts.size());
    for (Alert const& alert : alerts) given.emplace_back(alert.vertex.index, alert.reaches);
    round.give_alerts(std::move(alerts));
    for (auto const& [v, reaches] : given) note(v, reaches);
  }

  ReachKeys keys_;
  Rule rule_;
  Mender<Rule> mender_{rule_};
  PathAlerts paths_{rule_.trees};

 private:
  void may_differ(Round const& round, std::span<Owned const> vertices) {
    all_may_differ_ |= std::ssize(differing_) + std::ssize(vertices) > round.cover().owned;
    if (!all_may_differ_) differing_.insert(differing_.end(), vertices.begin(), vertices.end());
  }

  Facts give_difference(Round& round) {
    if (!round.wants_difference() && !keys_.exact) return keys_.facts();
    told_.grow({round.cover().owned, 0});
    auto const differs = [&](Owned v) { return told_[v] != (has_path(v) && round.includes(v)); };
    std::vector<Owned> news = std::exchange(differing_, {});
    if (std::exchange(all_may_differ_, false)) {
      news = Executor(round.team()).select("reach::news", owned_in(round.cover()), differs);
    } else {
      std::erase_if(news, std::not_fn(differs));
      sort_unique(news);
    }
    if (!round.wants_difference()) {
      for (Owned const v : news) told_[v] = !told_[v];
      return keys_.facts();
    }
    std::vector<Alert> alerts;
    alerts.reserve(news.size());
    for (Owned const v : news)
      alerts.push_back({round.id(v),
                        round.id(told_[v] ? v : rule_.trees.parent[v]),
                        !told_[v],
                        {},
                        0,
                        0,
                        rule_.trees.depth[v] == 0});
    auto const step_at = [&](Owned v, Position /*position*/) -> PathStep {
      Vertex const parent = rule_.trees.parent[v];
      if (parent == Vertex(v)) return {round.id(v), kNoTime};
      double cost = 0;
      if constexpr (kIsOrdered) cost = rule_.costs[v];
      return step_to(round.id(parent),
                     round.readers().exact(kLead).find(v, rule_.trees.side(Way::behind), parent), cost);
    };
    give(round, std::move(alerts), step_at, nullptr);
    return keys_.facts();
  }

  PerVertex<bool> told_;          // what the alerts so far add up to
  std::vector<Owned> differing_;  // from that, perhaps
  bool all_may_differ_ = true;
};

// Gives each alert at its own change. It takes a round a span at a time, and gives a span's alerts before it
// goes on to the next.
template <class Rule>
class ExactReach final : public Reach<Rule> {
 public:
  using Reach<Rule>::Reach;

  Facts compute(Round& round) override {
    followed_ = round.first();
    Facts facts = Reach<Rule>::compute(round);
    if (searches()) paths_.add_roots(round, rule_.roots.find(round));
    return facts;
  }

  Facts update(Round& round) override {
    mender_.begin(round);
    if (searches()) paths_.add_roots(round, mender_.moved());
    rule_.open(round, keys_.paths);
    std::vector<Alert> const of_roots = alerts_of_roots(round);
    Rest rest{round.readers().revisions(), of_roots};
    bool is_sound = true;
    do {  // at least once, since a root may be back
      is_sound &= follow_span(round, rest);
    } while (followed_ < round.first());
    rule_.close(round);
    return is_sound ? keys_.facts() : compute(round);
  }

 private:
  using Reach<Rule>::keys_, Reach<Rule>::rule_, Reach<Rule>::mender_, Reach<Rule>::paths_;

  // Of the round, past `followed_`.
  struct Rest {
    std::span<Revision const> revisions;
    std::span<Alert const> alerts_of_roots;
  };
  struct Tally {
    double work;
    double changes_and_alerts;
    Position quiet_until;  // no rank has a revision past the span and up to there

    Tally operator+(Tally const& other) const {
      return {work + other.work, changes_and_alerts + other.changes_and_alerts,
              std::min(quiet_until, other.quiet_until)};
    }
  };

  // For shortest paths, which its trees do not hold.
  [[nodiscard]] bool searches() const { return keys_.paths && !keys_.ordered; }

  template <class Item>
  static std::span<Item const> up_to(Position position, std::span<Item const> items) {
    return {items.begin(),
            std::ranges::upper_bound(items, position, {}, [](Item const& item) { return item.at.position; })};
  }

  // A root has a path for as long as it exists.
  std::vector<Alert> alerts_of_roots(Round& round) const {
    std::vector<Alert> alerts;
    auto const is_root = [&](Owned v) { return rule_.trees.depth[v] == 0; };
    auto const add = [&](Owned v, Instant at, bool exists) {
      alerts.push_back({round.id(v), round.id(v), exists, at, 0, 0, true});
    };
    if (Presence const* const presence = round.readers().presence()) {
      presence->replay(round, is_root, add);
      std::ranges::stable_sort(alerts, {}, [](Alert const& alert) { return alert.at.position; });
      return alerts;
    }
    for (Revision const& revision : round.readers().revisions()) {
      if (revision.is_birth() && is_root(revision.half.row)) add(revision.half.row, revision.at, true);
    }
    return alerts;
  }

  // Moves `followed_` on, unless the span turns out to be too long. False if the trees have become too deep.
  bool follow_span(Round& round, Rest& rest) {
    std::uint64_t const length = std::min(length_.next(), round.first() - followed_);
    Span const span{followed_, followed_ + length, up_to(followed_ + length, rest.revisions)};
    rule_.enter(span);
    mender_.take_changes(round, span.revisions);
    bool const is_sound = mender_.mend(round);
    std::size_t const most_work = SpanLength::kWork + 2 * span.revisions.size() + round.cover().owned;
    bool const is_done = timeline_.run(round, length > 1 ? most_work : SIZE_MAX);

    Tally mine{static_cast<double>(mender_.moved().size() + timeline_.work()), 0, round.first()};
    if (is_done) {
      std::span<Alert const> const of_roots = up_to(span.until, rest.alerts_of_roots);
      mine.changes_and_alerts = static_cast<double>(span.revisions.size() + give_turns(round, of_roots));
      keep_last_stretches(round);
      rest = {rest.revisions.subspan(span.revisions.size()), rest.alerts_of_roots.subspan(of_roots.size())};
      if (!rest.revisions.empty())
        mine.quiet_until = Position{number(rest.revisions.front().at.position) - 1};
    } else {
      mender_.look_again(mender_.moved());
    }
    mender_.forget_moves();
    rule_.leave(is_done);
    Tally const all = mender_.share(round, mine);
    length_.learn(length, is_done, all.work, all.changes_and_alerts);
    if (is_done) followed_ = all.quiet_until;
    return is_sound;
  }

  // Returns how many alerts this rank had.
  std::size_t give_turns(Round& round, std::span<Alert const> of_roots) {
    std::vector<Alert> alerts(of_roots.begin(), of_roots.end());
    timeline_.for_each_line([&](Owned v, std::span<Stretch const> stretches) {
      for (std::size_t i = 1; i < stretches.size(); ++i) {
        bool const reaches = stretches[i].cost != kNoPath;
        if (reaches != (stretches[i - 1].cost != kNoPath))
          alerts.push_back(
              {round.id(v), round.id(reaches ? stretches[i].parent : v), reaches, stretches[i].from});
      }
    });
    auto const step_at = [&](Owned v, Position position) -> PathStep {
      Stretch const then = timeline_.at(v, position);
      if (then.parent == Vertex(v)) return {round.id(v), kNoTime};
      Side const side = rule_.trees.side(Way::behind);
      return this->step_to(round.id(then.parent),
                           rule_.changed.at(position, round.readers().exact(kLead), v, side, then.parent),
                           then.cost);
    };
    std::size_t const count = alerts.size();
    this->give(round, std::move(alerts), step_at, searches() ? &rule_.changed : nullptr);
    return count;
  }

  // The paths at the span's end are those from which the next span starts.
  void keep_last_stretches(Round& round) {
    timeline_.for_each_line([&](Owned v, std::span<Stretch const> stretches) {
      Stretch const& last = stretches.back();
      typename Mender<Rule>::Label label{{}, last.depth};
      if constexpr (Mender<Rule>::kHasCosts) label.cost = last.cost;
      if (last.cost != kNoPath && label != mender_.label(v)) mender_.place(round, v, last.parent, label);
    });
  }

  Timeline<Rule> timeline_{rule_};
  SpanLength length_;
  Position followed_{};
};

}  // namespace

std::unique_ptr<Analysis> make_reach(Setup& setup) {
  Keys& given = setup.keys;
  auto const from = given.text("from");
  if (from && given.text("to")) given.refuse("give to= or from=, and not both");
  ReachKeys const keys{
      from ? Heading::forward : Heading::backward,
      NamedVertices::read(setup, from ? *from : given.required_text("to"), from ? "source" : "target"),
      given.flag("exact").value_or(true), given.flag("paths").value_or(false),
      given.flag("ordered").value_or(false)};
  setup.needs = {.times = keys.paths || keys.ordered,
                 .insertions = keys.ordered,
                 .positions = keys.exact,
                 .shows_weights = keys.paths};
  if (keys.exact && keys.ordered) return std::make_unique<ExactReach<InTimeOrder>>(keys);
  if (keys.exact) return std::make_unique<ExactReach<AnyPath>>(keys);
  if (keys.ordered) return std::make_unique<Reach<InTimeOrder>>(keys);
  return std::make_unique<Reach<FewestHops>>(keys);
}

}  // namespace freshet
