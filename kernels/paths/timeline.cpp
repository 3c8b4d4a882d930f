#include "kernels/paths/timeline.hpp"

namespace freshet {

Timeline::Timeline(Round& round, BestPaths const& lasting, ChangedEdges const& changed)
    : round_(round), lasting_(lasting), changed_(changed), mail_(round.group().size()) {
  changed.for_each([&](ChangedEdge edge) {
    LoggedHalf const& half = edge.half();
    if ((round.directed() && half.side != lasting.rule.onward()) || !lasting.has_path(half.row)) return;
    News const always{{}, ChangedEdge::kNever, best_news_ = lasting.cost(half.row)};
    edge.for_each_life([&](Instant from, Instant until, EdgeValues const& values) {
      offer_over(half.row, half.neighbour, from, until, values, {&always, 1});
    });
  });
  do {
    mail_.read([&](Offer const& offer) { take(offer); });
    for (; !queue_.empty(); queue_.pop_front()) pass_on(queue_.front());
  } while (round.group().exchange(mail_) > 0);
}

void Timeline::pass_on(Owned v) {
  round_.check_cancelled();
  Line& line = lines_.at(v.index);
  line.is_queued = false;
  news_.clear();
  best_news_ = kNoPath;
  bool is_open = false;  // the last of news_
  for (auto& [position, stretch] : line.stretches) {
    bool const is_news = std::exchange(stretch.is_news, false);
    if (is_open && is_news && stretch.cost == news_.back().cost) continue;
    if (is_open) news_.back().until = {position, stretch.clock};
    is_open = is_news;
    if (!is_news) continue;
    news_.push_back({{position, stretch.clock}, ChangedEdge::kNever, stretch.cost});
    best_news_ = std::min(best_news_, stretch.cost);
  }
  for (std::size_t i = news_.size(); i-- > 0;) {
    bool const goes_on = i + 1 < news_.size() && news_[i].until.position == news_[i + 1].from.position;
    news_[i].last_until = goes_on ? news_[i + 1].last_until : news_[i].until;
    if (goes_on) news_[i].worst = std::max(news_[i].cost, news_[i + 1].worst);
  }
  changed_.for_row(
      round_, v, lasting_.rule.onward(),
      [&](Vertex u, EdgeValues const& values) { offer_over(v, u, {}, ChangedEdge::kNever, values, news_); },
      [&](ChangedEdge edge) {
        edge.for_each_life([&](Instant from, Instant until, EdgeValues const& values) {
          offer_over(v, edge.half().neighbour, from, until, values, news_);
        });
      });
}

// The edge is there from one instant until the other.
void Timeline::offer_over(Owned v, Vertex heir, Instant from, Instant until, EdgeValues const& edge,
                          std::span<News const> news) {
  PathRule const& rule = lasting_.rule;
  double const best = rule.extend(best_news_, edge);
  if (best >= lasting_.cost(heir)) return;
  auto const first_past = [&](Instant at) {
    return std::partition_point(news.begin(), news.end(),
                                [&](News const& own) { return own.until.position <= at.position; });
  };
  for (auto next = first_past(from); next != news.end() && next->from.position < until.position;) {
    // In time order an edge often makes the same of all that follows, and then one offer does.
    bool const is_all_alike = rule.extend(next->worst, edge) == best;
    Instant const end = is_all_alike ? next->last_until : next->until;
    VertexId const id = round_.id(heir);
    Offer offer{next->from.position > from.position ? next->from : from,
                end.position < until.position ? end : until,
                rule.extend(next->cost, edge),
                id.index,
                {v, edge.time}};
    next = is_all_alike ? first_past(end) : next + 1;
    if (offer.cost >= lasting_.cost(heir)) continue;
    if (heir.is_ghost()) offer.link.parent = round_.readers().aliases(kLead).at(round_, v, id.owner).value();
    heir.is_ghost() ? mail_.post(id.owner, offer) : take(offer);
  }
}

void Timeline::take(Offer const& offer) {
  Line& line = lines_[offer.heir.index];
  auto& stretches = line.stretches;
  if (stretches.empty())
    stretches[{}] = {kNoClock, lasting_.cost(offer.heir), lasting_.link(offer.heir), false};
  auto const split = [&](auto stretch, Instant at) {
    auto const later = stretches.emplace_hint(std::next(stretch), at.position, stretch->second);
    later->second.clock = at.clock;
    return later;
  };
  auto const around = [&](Position position) { return std::prev(stretches.upper_bound(position)); };
  auto const end_of = [&](auto stretch) {
    return std::next(stretch) == stretches.end() ? ChangedEdge::kNever.position : std::next(stretch)->first;
  };
  bool has_taken_last = false;
  for (auto at = around(offer.from.position); at != stretches.end() && at->first < offer.until.position;) {
    if (Stretch& held = at->second; held.cost <= offer.cost) {
      Position const next =
          std::max(end_of(at), held.covered_cost <= offer.cost ? held.covered_until : Position{});
      held.covered_until = std::max(next, offer.until.position);
      held.covered_cost = offer.cost;
      if (next >= offer.until.position) return;
      at = around(next);
      has_taken_last = false;
      continue;
    }
    if (at->first < offer.from.position) at = split(at, offer.from);
    if (offer.until.position < end_of(at)) split(at, offer.until);
    at->second = {at->second.clock, offer.cost, offer.link, true, offer.until.position, offer.cost};
    at = std::exchange(has_taken_last, true) ? stretches.erase(at) : std::next(at);
    if (!std::exchange(line.is_queued, true)) queue_.push_back(offer.heir);
  }
}

void Timeline::for_each_turn(FunctionRef<void(Owned, Instant, bool)> visit) const {
  for (auto const& [index, line] : lines_) {
    if (lasting_.has_path(Owned{index})) continue;
    bool had_path = line.stretches.begin()->second.cost != kNoPath;
    for (auto const& [position, stretch] : line.stretches) {
      bool const has_path = stretch.cost != kNoPath;
      if (std::exchange(had_path, has_path) != has_path) visit({index}, {position, stretch.clock}, has_path);
    }
  }
}

BestPaths::Link Timeline::link(Owned v, Position position) const {
  auto const line = lines_.find(v.index);
  BestPaths::Link link = line == lines_.end()
                             ? lasting_.link(v)
                             : std::prev(line->second.stretches.upper_bound(position))->second.link;
  if (auto const edge = changed_.find(v, opposite(lasting_.rule.onward()), link.parent))
    link.time = edge->at(position).value().time;
  return link;
}

std::vector<BestPaths::Gain> Timeline::gains_at_end() const {
  std::vector<BestPaths::Gain> gains;
  for (auto const& [index, line] : lines_) {
    Stretch const& last = line.stretches.rbegin()->second;
    if (last.cost < lasting_.cost(Owned{index})) gains.push_back({{index}, last.cost, last.link});
  }
  return gains;
}

}  // namespace freshet
