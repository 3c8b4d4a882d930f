// For analyses in which weights count, and may not be negative. All of it is local.
#pragma once

#include <freshet/round.hpp>

namespace freshet {

// Whether to use the weights, as amounts that are not negative, by the key weighted=. Notes the need. If that
// is so `by_default`, it means that they are used once the graph has any.
bool read_weighted(Setup& setup, bool by_default);

// These throw Error for a weight below 0, and say that `who` cannot take it.
[[noreturn]] void refuse_weight(Round& round, Owned source, Vertex target, double weight,
                                std::string_view who);
inline void check_weights(Round& round, Owned source, WeightedNeighbours edges, std::string_view who) {
  for (std::size_t i = 0; i < edges.weights.size(); ++i) {
    if (edges.weights[i] < 0) refuse_weight(round, source, edges.vertices[i], edges.weights[i], who);
  }
}
void check_revised_weights(Round& round, std::string_view who);
// The sum of the weights of its edges out, as good as rounded once. Also throws if that is too large or too
// small to compute with.
double out_strength(Round& round, Worker worker, Owned v);

inline constexpr std::string_view kWeightedKey = "an analysis without weighted=false";

}  // namespace freshet
