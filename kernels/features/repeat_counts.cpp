#include "kernels/features/repeat_counts.hpp"

namespace freshet::features {

void RepeatCounts::keep_those_of(Round& round) {
  if (is_empty()) return;
  decltype(edges_) kept;
  for (Owned const u : round.owned()) {
    for (Vertex const v : round.rows().row(u, Side::out)) {
      Edge const edge = edge_of(round.name(u), round.name(v));
      if (Counts const* const counts = edges_.address_of(edge)) kept[edge] = *counts;
    }
  }
  edges_ = std::move(kept);
}

void RepeatCounts::save(std::string& bytes) const {
  put<std::uint64_t>(bytes, edges_.size());
  edges_.for_each([&](Edge edge, Counts const& counts) {
    put(bytes, edge);
    put<std::uint64_t>(bytes, counts.times.size());
    for (AtTime const& each : counts.times.all()) put(bytes, each);
  });
}

void RepeatCounts::recall(Unpacker& bytes, Rank rank, int ranks) {
  std::vector<std::pair<Edge, Counts>> mine;
  for (auto edges = bytes.take<std::uint64_t>(); edges > 0; --edges) {
    auto const edge = bytes.take<Edge>();
    Counts counts;
    for (auto times = bytes.take<std::uint64_t>(); times > 0; --times) counts.add(bytes.take<AtTime>());
    if (owner_of(Name{edge.source, {}}, ranks) == rank) mine.emplace_back(edge, std::move(counts));
  }
  edges_.add_all(std::move(mine));
}

}  // namespace freshet::features
