#include <algorithm>
#include <map>
#include <stdexcept>

#include <freshet/history.hpp>

namespace freshet::verify {

History::History(bool directed, std::optional<double> window, bool drop_isolated)
    : directed_(directed), window_(window), drop_isolated_(drop_isolated) {}

void History::load(Edit const& edit) {
  if (position_ > 0) throw std::logic_error("the starting graph must be loaded before the stream");
  apply(edit);
  counters_ = {.vertices = counters_.vertices, .edges = counters_.edges};
}

void History::append(Edit const& edit) {
  ++position_;
  apply(edit);
}

void History::reset_clock(double after) {
  clock_.reset();
  for (auto const& [ends, latest] : latest_) {
    if (latest.time != kNoTime && latest.time > after && remove(ends)) ++counters_.expired;
  }
}

void History::apply(Edit const& edit) {
  if (edit.op == Op::vertex) {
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
  clock_ = now;
  if (window_) expire(now - *window_);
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
  if (!repeat) {
    ++counters_.edges;
    count_ends({source, target}, 1);
    latest.time = kNoTime;
  }
  if (!repeat || lives_[latest.life].edge.weight != edit.weight) {
    if (repeat) lives_[latest.life].until = position_;
    lives_.push_back({.edge = {source, target, edit.weight}, .from = position_, .earlier = latest.life});
    latest.life = lives_.size() - 1;
  }
  if (window_ && edit.time != kNoTime && (latest.time == kNoTime || edit.time > latest.time)) {
    latest.time = edit.time;
    deadlines_.emplace(edit.time, ends);
  }
}

bool History::remove(Ends ends) {
  auto const found = latest_.find(ends);
  if (found == latest_.end() || !present(found->second)) return false;
  lives_[found->second.life].until = position_;
  --counters_.edges;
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
    auto const [time, ends] = deadlines_.top();
    if (latest_.at(ends).time == time && remove(ends)) ++counters_.expired;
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
