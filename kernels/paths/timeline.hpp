// The best path of each vertex at every position of a span, for all positions at once.
//
// A Mender has the paths over what lasts through the span. Everything else is there for some stretches of
// positions. An offer carries such a stretch, which the edges further on cut down to their own. So only the
// vertices that something passing does better for get a line of stretches. Offers go out in waves, one edge
// further each time, and only a lower cost replaces a stretch. So at any position the parents form no circle,
// and those who gain a path there have the parent that is the fewest hops from the edge that brings it.
#pragma once

#include <atomic>
#include <bit>
#include <tuple>

#include "base/runs.hpp"
#include "kernels/paths/mender.hpp"
#include "kernels/paths/reach_rules.hpp"
#include "kernels/paths/stretches.hpp"

namespace freshet {

template <class Rule>
class Timeline {
 public:
  explicit Timeline(Rule const& rule) : rule_(rule) {}

  // Collective, for the rule's span. False if it gave up, since some rank's work passed `most_work`.
  [[nodiscard]] bool run(Round& round, std::size_t most_work);

  // ---- Local, after that.

  // The offers that this rank made, and the stretches that it merged.
  [[nodiscard]] std::size_t work() const { return work_; }
  // Calls `visit(v, stretches)` for the owned vertices that have a line.
  template <class Visit>
  void for_each_line(Visit const& visit) const {
    for (Line const& line : lines_) {
      if (!line.stretches.empty()) visit(line.vertex.owned(), std::span(line.stretches));
    }
  }
  [[nodiscard]] Stretch at(Owned v, Position position) const {
    if (places_[v] == 0 || lines_[places_[v] - 1].stretches.empty()) return lasting_stretch(v);
    auto const& all = lines_[places_[v] - 1].stretches;
    return *std::prev(
        std::ranges::upper_bound(all, position, {}, [](Stretch const& each) { return each.from.position; }));
  }

 private:
  using Edge = typename Rule::Edge;
  struct Line {
    Vertex vertex;
    std::vector<Stretch> stretches{};  // of an owned vertex
    Position offered_from{};           // the last offer that this rank made to it
    Position offered_until{};
    double offered_cost = kNoPath;
  };
  // A vertex with something to pass on.
  struct Sender {
    Owned vertex;
    std::size_t first_news;
    std::size_t news;
  };
  struct Scratch {
    NewsTree tree;
    std::vector<Revision const*> turns;
  };
  struct Wave {
    std::uint64_t offers;
    bool is_too_much;
    Wave operator+(Wave other) const { return {offers + other.offers, is_too_much || other.is_too_much}; }
  };

  [[nodiscard]] double lasting_cost(Vertex v) const {
    if (rule_.trees.depth[v] == kUnreached) return kNoPath;
    if constexpr (Mender<Rule>::kHasCosts) return rule_.costs[v];
    return 0;
  }
  [[nodiscard]] Stretch lasting_stretch(Owned v) const {
    return {{}, lasting_cost(v), rule_.trees.parent[v], rule_.trees.depth[v]};
  }
  [[nodiscard]] double extend(double cost, Edge const& edge) const {
    return cost == kNoPath ? cost : rule_.extend(cost, edge).value_or(kNoPath);
  }
  Line& line_of(Vertex v) {
    if (places_[v] == 0) lines_.push_back({v}), places_[v] = static_cast<std::uint32_t>(lines_.size());
    return lines_[places_[v] - 1];
  }

  template <class Visit>
  static void for_each_life(std::vector<Revision const*>& turns, Visit const& visit);
  void offer_from_lasting(Round& round);
  void post(Round& round, Offer offer);
  void take_offers();
  void pass_on(Round& round, std::size_t most_work);

  Rule const& rule_;
  PerVertex<std::uint32_t> places_;  // 1 more than that of its line, or 0
  std::vector<Line> lines_;
  std::optional<Mail<Offer>> mail_;
  std::uint64_t posted_ = 0;
  std::vector<Sender> senders_;
  std::vector<News> news_;
  StretchMerger merger_;
  std::size_t work_ = 0;
};

template <class Rule>
bool Timeline<Rule>::run(Round& round, std::size_t most_work) {
  for (Line const& line : lines_) places_[line.vertex] = 0;
  lines_.clear();
  places_.grow(round.cover());
  mail_.emplace(round.group().size());
  work_ = posted_ = 0;
  for (offer_from_lasting(round);; pass_on(round, most_work)) {
    Wave const wave = round.group().exchange(*mail_, Wave{std::exchange(posted_, 0), work_ > most_work});
    if (wave.is_too_much || wave.offers == 0) return !wave.is_too_much;
    take_offers();
  }
}

// Pairs up turns, and calls `visit(turn, from, until)` for each stretch in which something was there. The
// turns of any one half must lie in memory in their order.
template <class Rule>
template <class Visit>
void Timeline<Rule>::for_each_life(std::vector<Revision const*>& turns, Visit const& visit) {
  auto const subject = [](Revision const* turn) {
    return std::tuple(turn->half.row, turn->half.neighbour, Rule::turn_of(*turn).value().time);
  };
  std::ranges::sort(turns, {}, [&](Revision const* turn) { return std::pair(subject(turn), turn); });
  for_each_run(turns, subject, [&](auto own) {
    if (!Rule::turn_of(*own.front()).value().comes) visit(*own.front(), Instant{}, own.front()->at);
    for (std::size_t i = 0; i < own.size(); ++i) {
      Instant const until = i + 1 < own.size() ? own[i + 1]->at : kNever;
      if (Rule::turn_of(*own[i]).value().comes && own[i]->at.position < until.position)
        visit(*own[i], own[i]->at, until);
    }
  });
}

template <class Rule>
void Timeline<Rule>::offer_from_lasting(Round& round) {
  constexpr std::size_t kAhead = 16;
  std::span<Revision const> const all = rule_.span.revisions;
  auto const cost_over = [&](Revision const& turn) {
    return extend(lasting_cost(turn.half.row), Rule::edge_of(turn));
  };
  Executor const exec(round.team());
  Worklist<Revision const*> useful(exec);
  exec.for_each("timeline::sort_turns", indices(all.size()), [&](std::size_t i) {
    if (i + kAhead < all.size()) prefetch_line(&rule_.trees.depth[all[i + kAhead].half.neighbour]);
    Revision const& revision = all[i];
    if (!Rule::turn_of(revision) || !rule_.trees.leads(round, revision.half, Way::ahead)) return;
    double const held = lasting_cost(revision.half.neighbour);
    if ((Mender<Rule>::kHasCosts || held == kNoPath) && cost_over(revision) < held) useful.push(&revision);
  });
  std::span<Revision const* const> const found = useful.take_to_host();
  std::vector<Revision const*> turns(found.begin(), found.end());
  for_each_life(turns, [&](Revision const& turn, Instant from, Instant until) {
    ++work_;
    post(round, {from, until, cost_over(turn), turn.half.neighbour, turn.half.row,
                 rule_.trees.depth[turn.half.row] + 1});
  });
}

template <class Rule>
void Timeline<Rule>::post(Round& round, Offer offer) {
  Line& line = line_of(offer.child);
  if (line.offered_cost <= offer.cost && line.offered_from <= offer.from.position &&
      line.offered_until >= offer.until.position)
    return;
  line.offered_from = offer.from.position;
  line.offered_until = offer.until.position;
  line.offered_cost = offer.cost;
  VertexId const id = round.id(offer.child);
  if (offer.child.is_ghost())
    offer.parent = round.readers().aliases(kLead).at(round, offer.parent.owned(), id.owner).value();
  offer.child = id.index;
  mail_.value().post(id.owner, offer);
  ++posted_;
}

template <class Rule>
void Timeline<Rule>::take_offers() {
  std::vector<Offer> offers = mail_.value().take_all();
  std::ranges::sort(offers, {},
                    [](Offer const& offer) { return std::pair(offer.child, offer.from.position); });
  senders_.clear();
  news_.clear();
  for_each_run(offers, &Offer::child, [&](auto own) {
    Owned const v = own.front().child.owned();
    std::vector<Stretch>& stretches = line_of(v).stretches;
    if (stretches.empty()) stretches.push_back(lasting_stretch(v));
    work_ += stretches.size() - 1;
    std::size_t const before = news_.size();
    merger_.merge(own, stretches, news_);
    if (news_.size() > before) senders_.push_back({v, before, news_.size() - before});
  });
}

template <class Rule>
void Timeline<Rule>::pass_on(Round& round, std::size_t most_work) {
  constexpr std::size_t kSendersForWorker = 1024;
  Executor const exec(round.team());
  Worklist<Offer> offers(exec);
  PerWorker<Scratch> scratches(exec.workers());
  std::atomic<std::size_t> work = work_;
  auto const send = [&](Sender const& sender) {
    auto& [tree, turns] = scratches[exec.worker()];
    tree.build(std::span(news_).subspan(sender.first_news, sender.news));
    auto const offer_over = [&, &news = tree](Vertex child, Edge const& edge, Instant from, Instant until) {
      if (work.load(std::memory_order_relaxed) > most_work) return;
      std::size_t made = 0;
      news.for_each_better(
          from, until, lasting_cost(child), [&](double cost) { return extend(cost, edge); },
          [&](Instant start, Instant end, double cost, std::int32_t depth) {
            offers.push(Offer{start, end, cost, child, sender.vertex, depth + 1});  // nvcc needs the type
            ++made;
          });
      if (made > 0) work.fetch_add(made, std::memory_order_relaxed);
    };
    rule_.for_row(round, exec.worker(), sender.vertex, Way::ahead,
                  [&](Vertex child, Edge const& edge) { offer_over(child, edge, {}, kNever); });
    turns.clear();
    rule_.changed.for_each(sender.vertex, rule_.trees.onward(), [&, &found = turns](ChangedEdge edge) {
      for (Revision const& revision : edge.between(rule_.span.from, rule_.span.until)) {
        if (Rule::turn_of(revision)) found.push_back(&revision);
      }
    });
    for_each_life(turns, [&](Revision const& turn, Instant from, Instant until) {
      offer_over(turn.half.neighbour, Rule::edge_of(turn), from, until);
    });
  };
  for (std::span<Sender const> rest = senders_; !rest.empty() && work <= most_work;) {
    auto const some = rest.first(std::min(rest.size(), kSendersForWorker * exec.workers()));
    rest = rest.subspan(some.size());
    exec.for_each("timeline::pass_on", in_chunks(list_of(some)), send);
    for (Offer const& offer : offers.take_to_host()) post(round, offer);
  }
  work_ = work;
}

}  // namespace freshet
