#include "kernels/graph/exact_rows.hpp"

#include <freshet/error.hpp>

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

}  // namespace freshet
