#include <freshet/rows.hpp>

#include "partition/readers/sum_over.hpp"

namespace freshet {

RowSum Rows::sum(Owned v, Side side, VertexSpan<double> values) {
  Neighbours const terms = row(v, side);
  return {sum_over(terms, values), static_cast<std::uint32_t>(terms.size())};
}

bool Rows::contains(Owned v, Side side, Vertex neighbour) {
  Neighbours const neighbours = row(v, side);
  return std::ranges::find(neighbours, neighbour) != neighbours.end();
}

Neighbours Rows::adjacent(Owned v) {
  Neighbours const out = row(v, Side::out);
  if (!directed_) return out;
  adjacent_.assign(out.begin(), out.end());
  Neighbours const in = row(v, Side::in);
  std::size_t const outs = adjacent_.size();
  adjacent_.reserve(outs + in.size());
  PerVertex<bool>& seen = marks();
  for (Vertex const u : adjacent_) seen[u] = true;
  for (Vertex const u : in) {
    if (!seen[u]) adjacent_.push_back(u);
  }
  for (std::size_t i = 0; i < outs; ++i) seen[adjacent_[i]] = false;
  return adjacent_;
}

}  // namespace freshet
