#include <algorithm>
#include <map>
#include <stdexcept>

#include <freshet/history.hpp>

#include "partition/name_set.hpp"
#include "verify/tally.hpp"

namespace freshet::verify {

History::History(Rules const& rules)
    : directed_(rules.directed),
      window_(rules.window),
      drop_isolated_(rules.drop_isolated),
      repeat_(rules.repeat),
      keeps_transitions_(rules.keeps_transitions),
      keeps_insertions_(rules.keeps_transitions && rules.keeps_insertions),
      keeps_lines_(rules.keeps_lines) {
  if (window_ && repeat_ != Repeat::last)
    tally_ = std::make_shared<Tally>(repeat_ == Repeat::events ? Repeat::sum : repeat_);
}

void History::load(Edit const& edit) {
  if (position_ > 0) throw std::logic_error("the starting graph must be loaded before the stream");
  apply(edit);
  counters_ = {.vertices = counters_.vertices, .edges = counters_.edges};
}

void History::append(Edit const& edit) {
  ++position_;
  bool const is_edge = edit.op == Op::insert && edit.source != edit.target;
  bool const is_too_old = is_edge && window_ && clock_ && edit.time <= window_->horizon(*clock_);
  if (is_too_old) ++too_old_;
  apply(edit);
  if (keeps_lines_ && edit.op == Op::insert)
    lines_.push_back({position_, find(edit.source), find(edit.target), edit.time, is_edge && !is_too_old});
}

History History::without(std::vector<std::string> const& names) const {
  std::vector<bool> is_named(names_.size());
  for (Vertex const v : find_all(names)) is_named[v] = true;
  auto const touches = [&](auto const& edge) { return is_named[edge.source] || is_named[edge.target]; };
  History rest = *this;
  rest.is_narrowed_ = true;
  for (Life& life : rest.lives_) {
    if (touches(life.edge)) life.until = life.from;
  }
  std::erase_if(rest.transitions_, [&](Transition const& each) { return touches(each.edge); });
  std::erase_if(rest.lines_, touches);
  return rest;
}

void History::reset_clock(double after) {
  set_clock(std::nullopt);
  has_reset_clock_ = true;
  if (!window_) return;
  if (tally_.use_count() > 1) tally_ = std::make_shared<Tally>(*tally_);
  for (auto const& [ends, latest] : latest_) {
    if (latest.time != kNoTime && latest.time > after && remove(ends)) ++counters_.expired;
  }
}

void History::apply(Edit const& edit) {
  if (tally_.use_count() > 1) tally_ = std::make_shared<Tally>(*tally_);
  if (edit.op == Op::tick) {
    ++counters_.ticks;
  } else if (edit.op == Op::vertex) {
    make_vertex(edit.source);
  } else if (edit.op == Op::remove) {
    bool const removed = remove(ends_of(find(edit.source), find(edit.target), directed_));
    ++(removed ? counters_.deleted : counters_.absent);
  } else if (edit.op == Op::insert) {
    Vertex const source = make_vertex(edit.source);
    edit.source == edit.target ? void(++counters_.loops) : insert(source, make_vertex(edit.target), edit);
  }
  if (edit.time == kNoTime) return;
  double const now = std::max(edit.time, clock_.value_or(edit.time));
  set_clock(now);
  if (window_) expire(window_->horizon(now));
}

Vertex History::make_vertex(std::string const& name) {
  auto const [entry, is_new] = numbers_.try_emplace(name, static_cast<Vertex>(names_.size()));
  if (is_new) {
    names_.push_back(name);
    births_.push_back(position_);
    degrees_.push_back(0);
    if (!drop_isolated_) ++counters_.vertices;
  }
  return entry->second;
}

void History::insert(Vertex source, Vertex target, Edit const& edit) {
  Ends const ends = ends_of(source, target, directed_);
  Latest& latest = latest_[ends];
  bool const repeat = present(latest);
  ++(repeat ? counters_.repeated : counters_.inserted);
  double const before = repeat ? latest.time : kNoTime;
  bool const is_later = edit.time != kNoTime && (before == kNoTime || edit.time > before);
  double const time = is_later ? edit.time : before;
  if (window_ && edit.time != kNoTime && (is_later || tally_ || keeps_insertions_))
    deadlines_.emplace(edit.time, ends);

  Repeat const how = repeat_ != Repeat::events ? repeat_ : edit.is_event ? Repeat::sum : Repeat::last;
  double weight = repeat ? combine(how, lives_[latest.life].edge.weight, edit.weight) : edit.weight;
  if (tally_ && how == Repeat::last)
    tally_->forget(ends);  // a weight that is set lasts as the edge's time does
  if (tally_) weight = tally_->add(ends, how == Repeat::last ? time : edit.time, edit.weight);
  if (!repeat) {
    ++counters_.edges;
    count_ends({source, target}, 1);
  }
  set(latest, {position_, {source, target, weight}, true, time, edit.time});
}

// The edge is there from now on, like this.
void History::set(Latest& latest, Transition const& next) {
  Edge const& edge = next.edge;
  bool const was_there = present(latest);
  bool const is_new_life = !was_there || lives_[latest.life].edge.weight != edge.weight;
  if (keeps_transitions_ && (is_new_life || next.latest != latest.time || keeps_insertions_))
    transitions_.push_back(next);
  latest.time = next.latest;
  if (!is_new_life) return;
  if (was_there) lives_[latest.life].until = position_;
  lives_.push_back({.edge = edge, .from = position_, .earlier = latest.life});
  latest.life = lives_.size() - 1;
}

void History::set_clock(std::optional<double> clock) {
  if (std::exchange(clock_, clock) != clock) clocks_.emplace_back(position_, clock);
}

std::optional<double> History::clock_at(std::uint64_t position) const {
  auto const later = std::partition_point(clocks_.begin(), clocks_.end(),
                                          [&](auto const& from) { return from.first <= position; });
  return later == clocks_.begin() ? std::nullopt : std::prev(later)->second;
}

bool History::remove(Ends ends) {
  auto const found = latest_.find(ends);
  if (found == latest_.end() || !present(found->second)) return false;
  lives_[found->second.life].until = position_;
  --counters_.edges;
  if (tally_) tally_->forget(ends);
  if (keeps_transitions_) transitions_.push_back({position_, lives_[found->second.life].edge, false});
  count_ends(lives_[found->second.life].edge, -1);
  return true;
}

void History::count_ends(Edge const& edge, int change) {
  if (!drop_isolated_) return;
  for (Vertex const end : {edge.source, edge.target}) {
    if (degrees_[end] == 0) ++counters_.vertices;
    degrees_[end] += change;
    if (degrees_[end] == 0) --counters_.vertices;
  }
}

void History::expire(double horizon) {
  for (; !deadlines_.empty() && deadlines_.top().first <= horizon; deadlines_.pop()) {
    Ends const ends = deadlines_.top().second;
    Latest& latest = latest_.at(ends);
    if (!present(latest)) continue;
    if (latest.time <= horizon) {
      remove(ends);
      ++counters_.expired;
    } else if (tally_ || keeps_insertions_) {
      Edge edge = lives_[latest.life].edge;
      if (tally_) edge.weight = tally_->drop_until(ends, horizon);
      set(latest, {position_, edge, true, latest.time, kNoTime, horizon});
    }
  }
}

bool History::present(Latest const& latest) const {
  return latest.life != kNoLife && lives_[latest.life].until == kNever;
}

std::uint64_t History::Life::positions_within(std::uint64_t first, std::uint64_t last) const {
  std::uint64_t const begin = std::max(from, first);
  return std::max(begin, std::min(until, last + 1)) - begin;
}

Vertex History::find(std::string const& name) const {
  auto const found = numbers_.find(name);
  return found == numbers_.end() ? kNobody : found->second;
}

std::vector<Vertex> History::find_all(std::vector<std::string> const& names) const {
  NameSet const wanted(names);
  std::vector<Vertex> found;
  if (wanted.has_subnets()) {
    for (Vertex v = 0; v < names_.size(); ++v) {
      if (wanted.contains(Name::of(names_[v]))) found.push_back(v);
    }
    return found;
  }
  wanted.for_each_name([&](std::string const& name) { found.push_back(find(name)); });
  std::erase(found, kNobody);
  std::ranges::sort(found);
  return found;
}

Vertex History::vertices_at(std::uint64_t position) const {
  return static_cast<Vertex>(std::ranges::upper_bound(births_, position) - births_.begin());
}

bool History::had_edge(Vertex source, Vertex target, std::uint64_t first, std::uint64_t last) const {
  auto const found = latest_.find(ends_of(source, target, directed_));
  if (found == latest_.end()) return false;
  for (std::size_t life = found->second.life; life != kNoLife; life = lives_[life].earlier) {
    if (lives_[life].positions_within(first, last) > 0) return true;
  }
  return false;
}

Allowed History::allowed(std::uint64_t first, std::uint64_t last) const {
  Allowed all{.steady = {.directed = directed_}};
  all.steady.names.assign(names_.begin(), names_.begin() + vertices_at(last));
  std::uint64_t const span = last - first + 1;
  std::map<Ends, std::pair<Doubt, std::uint64_t>> changing;  // with the positions at which it was present
  for (Life const& life : lives_) {
    if (life.from > last) break;
    std::uint64_t const positions = life.positions_within(first, last);
    if (positions == span) {
      all.steady.edges.push_back(life.edge);
    } else if (positions > 0) {
      auto& [doubt, present_at] = changing[all.steady.ends(life.edge)];
      doubt.source = life.edge.source;
      doubt.target = life.edge.target;
      doubt.weights.push_back(life.edge.weight);
      present_at += positions;
      doubt.lasting = present_at == span;
    }
  }
  for (auto& [ends, entry] : changing) all.doubts.push_back(std::move(entry.first));
  return all;
}

}  // namespace freshet::verify
