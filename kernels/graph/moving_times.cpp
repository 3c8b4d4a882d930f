#include "kernels/graph/moving_times.hpp"

namespace freshet {

void MovingTimes::open(std::span<Revision const> revisions) {
  constexpr Position kNever{~std::uint64_t{0}};
  lasting_.open(revisions);
  lasting_.withhold(revisions);
  std::vector<Stay> turns;
  for (Revision const& revision : revisions) {
    auto const [kind, time] = revision.time_change;
    if (kind == TimeChange::Kind::none) continue;
    bool const comes = kind == TimeChange::Kind::came;
    turns.push_back({key_of(revision.half, time), comes ? revision.at.position : Position{},
                     comes ? kNever : revision.at.position});
  }
  std::ranges::stable_sort(turns, {}, &Stay::key);
  stays_.clear();
  for (Stay const& turn : turns) {
    bool const ends_last = turn.until != kNever && !stays_.empty() && stays_.back().key == turn.key;
    ends_last ? void(stays_.back().until = turn.until) : stays_.push_back(turn);
  }
}

void MovingTimes::close(std::span<Revision const> revisions) {
  lasting_.apply(revisions);
  lasting_.close(revisions);
}

std::optional<double> MovingTimes::pick(InsertionTimes::Times times, Wish wish) {
  if (wish.is_earliest) {
    auto const next = std::ranges::lower_bound(times, wish.bound);
    return next == times.end() ? std::nullopt : std::optional(*next);
  }
  auto const later = std::ranges::upper_bound(times, wish.bound);
  return later == times.begin() ? std::nullopt : std::optional(*std::prev(later));
}

std::optional<double> MovingTimes::pick(ChangedEdge edge, Position position, double latest, Wish wish) const {
  if (latest == kNoTime || (!wish.is_earliest && latest <= wish.bound)) return latest;
  if (wish.is_earliest && latest < wish.bound) return std::nullopt;
  std::optional<double> const lasting = pick(lasting_.of(edge), wish);
  // Only a time between that one and the bound is better.
  double const least = wish.is_earliest ? wish.bound : lasting.value_or(kNoClock);
  double const most = wish.is_earliest ? lasting.value_or(latest) : wish.bound;
  std::span const between(std::ranges::lower_bound(stays_, key_of(edge.half(), least), {}, &Stay::key),
                          std::ranges::upper_bound(stays_, key_of(edge.half(), most), {}, &Stay::key));
  for (std::size_t i = 0; i < between.size(); ++i) {
    Stay const& stay = between[wish.is_earliest ? i : between.size() - 1 - i];
    if (stay.from <= position && position < stay.until) return std::get<double>(stay.key);
  }
  return lasting;
}

}  // namespace freshet
