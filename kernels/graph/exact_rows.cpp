#include "kernels/graph/exact_rows.hpp"

#include <freshet/error.hpp>

#include "base/compensated_sum.hpp"

namespace freshet {

void ExactRows::read_log(Owned v, Side side) {
  later_.clear();
  if (!log_.unconsumed(v, later_)) throw Error("a tracker fell off the log");
  std::erase_if(later_, [&](LoggedHalf const& half) {
    return (directed() && half.side != side) || !cover().has(half.neighbour);
  });
  std::ranges::reverse(later_);
}

Neighbours ExactRows::row(Owned v, Side side) {
  Neighbours const seen = live_.row(v, side);
  if (!log_.has_unconsumed(v)) return seen;
  read_log(v, side);

  buffer_.resize(seen.size() + later_.size());
  std::size_t count = 0;
  PerVertex<bool>& logged = marks();
  for (LoggedHalf const& half : later_) {
    if (!std::exchange(logged[half.neighbour], true) && !half.inserted) buffer_[count++] = half.neighbour;
  }
  for (Vertex const u : seen) {
    buffer_[count] = u;
    count += static_cast<std::size_t>(!logged[u]);
  }
  for (LoggedHalf const& half : later_) logged[half.neighbour] = false;
  return {buffer_.data(), count};
}

// Each shortcut stands if the log then shows that the row has not changed since the position.

std::uint32_t ExactRows::degree(Owned v, Side side) {
  std::uint32_t const hint = live_.degree(v, side);
  return log_.has_unconsumed(v) ? static_cast<std::uint32_t>(row(v, side).size()) : hint;
}

RowSum ExactRows::sum(Owned v, Side side, VertexSpan<double> values) {
  if (!log_.has_unconsumed(v)) {
    RowSum const sum = live_.sum(v, side, values);
    if (!log_.has_unconsumed(v)) return sum;
  }
  return Rows::sum(v, side, values);
}

// Changed rows are many while ingest is far ahead, so they are left out of the live pass.
void ExactRows::sums(OwnedRange rows, Side side, VertexSpan<double> values, RowSum* out) {
  for (OwnedRange unchanged{rows.from, rows.from}; unchanged.from < rows.to;
       unchanged.from = ++unchanged.to) {
    while (unchanged.to < rows.to && !log_.has_unconsumed({unchanged.to})) ++unchanged.to;
    live_.sums(unchanged, side, values, out + (unchanged.from - rows.from));
    for (Owned const v : OwnedRange{unchanged.from, std::min(unchanged.to + 1, rows.to)}) {
      if (log_.has_unconsumed(v)) out[v.index - rows.from] = Rows::sum(v, side, values);
    }
  }
}

std::optional<Vertex> ExactRows::first_marked(Owned v, Side side, VertexSpan<bool> marked) {
  auto const found = live_.first_marked(v, side, marked);
  return log_.has_unconsumed(v) ? Rows::first_marked(v, side, marked) : found;
}

bool ExactRows::contains(Owned v, Side side, Vertex neighbour) {
  bool const seen = live_.contains(v, side, neighbour);
  if (!log_.has_unconsumed(v)) return seen;
  read_log(v, side);
  auto const oldest = std::ranges::find(later_, neighbour, &LoggedHalf::neighbour);
  return oldest == later_.end() ? seen : !oldest->inserted;
}

std::size_t ExactRows::backlog(Owned v) {
  later_.clear();
  if (!log_.unconsumed(v, later_)) throw Error("a tracker fell off the log");
  return later_.size();
}

std::span<Revision const> ExactRows::later_revisions(Owned v) {
  revised_.clear();
  if (!log_.unconsumed(v, revised_)) throw Error("a tracker fell off the log");
  return revised_;
}

void ExactRows::forget_busy_rows() {
  if (!busy_.empty()) busy_ = decltype(busy_)();
}

ExactRows::BusyRow const* ExactRows::read_revisions(Owned v) {
  constexpr std::size_t kMany = 64;
  auto const known = busy_.find(v.index);
  ChangeLog::Sequence seen = known == busy_.end() ? 0 : known->second.seen;
  revised_.clear();
  if (!log_.unconsumed(v, revised_, seen)) throw Error("a tracker fell off the log");
  std::ranges::reverse(revised_);
  if (known == busy_.end() && revised_.size() < kMany) return nullptr;
  BusyRow& busy = busy_[v.index];
  busy.seen = seen;
  for (Revision const& later : revised_)
    busy.before.try_emplace({later.half.side, later.half.neighbour}, later.if_present_before());
  return &busy;
}

ValuedRow ExactRows::valued(Owned v, Side side) {
  ValuedRow const seen = live_.valued(v, side);
  if (!log_.has_unconsumed(v)) return seen;
  valued_.clear();
  PerVertex<bool>& is_logged = marks();
  buffer_.clear();
  auto const take_back = [&](Vertex u, std::optional<EdgeValues> const& before) {
    if (!cover().has(u) || std::exchange(is_logged[u], true)) return;
    buffer_.push_back(u);
    if (before) valued_.push_back({u, *before});
  };
  if (BusyRow const* const busy = read_revisions(v)) {
    auto later = busy->before.lower_bound({logged(side), {-kMostVertices}});
    for (; later != busy->before.end() && later->first.first == logged(side); ++later)
      take_back(later->first.second, later->second);
  } else {
    for (Revision const& later : revised_) {
      if (later.half.side == logged(side)) take_back(later.half.neighbour, later.if_present_before());
    }
  }
  std::ranges::copy_if(seen, std::back_inserter(valued_),
                       [&](ValuedHalf const& half) { return !is_logged[half.neighbour]; });
  for (Vertex const u : buffer_) is_logged[u] = false;
  return valued_;
}

std::optional<EdgeValues> ExactRows::find(Owned v, Side side, Vertex neighbour) {
  std::optional<EdgeValues> const seen = live_.find(v, side, neighbour);
  if (!log_.has_unconsumed(v)) return seen;
  if (BusyRow const* const busy = read_revisions(v)) {
    auto const later = busy->before.find({logged(side), neighbour});
    return later == busy->before.end() ? seen : later->second;
  }
  for (Revision const& later : revised_) {
    if (later.half.side == logged(side) && later.half.neighbour == neighbour)
      return later.if_present_before();
  }
  return seen;
}

RowSum ExactRows::weighted_sum(Owned v, Side side, VertexSpan<double> values) {
  if (!log_.has_unconsumed(v)) {
    RowSum const sum = live_.weighted_sum(v, side, values);
    if (!log_.has_unconsumed(v)) return sum;
  }
  ValuedRow const halves = valued(v, side);
  CompensatedSum total;
  for (auto const& [u, held] : halves) total += held.weight * values[u];
  return {total.value(), static_cast<std::uint32_t>(halves.size())};
}

}  // namespace freshet
