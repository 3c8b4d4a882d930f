#include "kernels/graph/weights.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/compensated_sum.hpp"
#include "kernels/graph/readers.hpp"

namespace freshet {

bool read_weighted(Setup& setup, bool by_default) {
  std::optional<bool> const given = setup.keys.flag("weighted");
  setup.needs.amounts = setup.needs.nonnegative = given.value_or(by_default);
  return setup.needs.weights = given.value_or(by_default && setup.graph_has_weights);
}

void refuse_weight(Round& round, Owned source, Vertex target, double weight, std::string_view who) {
  throw Error(fmt::format("the edge from {} to {} has the weight {}, and {} needs weights of at least 0",
                          round.name(source).spelling(), round.name(target).spelling(), weight, who));
}

void check_revised_weights(Round& round, std::string_view who) {
  for (Revision const& revision : round.readers().revisions()) {
    if (revision.after.weight < 0 && revision.half.side == Side::out)
      refuse_weight(round, revision.half.row, revision.half.neighbour, revision.after.weight, who);
  }
}

double out_strength(Round& round, Worker worker, Owned v) {
  CompensatedSum total;
  for (auto const& [target, values] : round.readers().valued(worker, v, Side::out)) {
    if (values.weight < 0) refuse_weight(round, v, target, values.weight, kWeightedKey);
    total += values.weight;
  }
  if (!std::isfinite(total.value()))
    throw Error(fmt::format("the weights of the edges from {} add up to more than {:.2g}",
                            round.name(v).spelling(), std::numeric_limits<double>::max()));
  if (constexpr double kLeast = 1e-280; total.value() > 0 && total.value() < kLeast)
    throw Error(fmt::format("the weights of the edges from {} add up to less than {}, but not to 0",
                            round.name(v).spelling(), kLeast));
  return total.value();
}

}  // namespace freshet
