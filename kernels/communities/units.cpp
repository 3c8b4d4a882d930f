#include "kernels/communities/units.hpp"

#include <cmath>

#include "kernels/graph/weights.hpp"

namespace freshet::communities {

Units::Units(Round& round)
    : round_(round), degrees_({round.cover().owned, 0}), buffers_(round.team().size()) {
  constexpr int kBitsOfTotal = 56;
  constexpr double kShareThatMayChange = 1.0 / 16;
  Executor const exec(round.team());
  auto const owned = in_chunks(owned_in(round.cover()));
  // Of each edge once, since twice that could overflow.
  double const total =
      round.group().sum(exec.reduce<double>("communities::weigh", owned, [&](Owned v, double& part) {
        part += out_strength(round, exec.worker(), v) / (round.directed() ? 1 : 2);
      }));
  if (!std::isfinite(total)) throw Error("the weights add up to more than a double can hold");
  are_all_zero_ = total == 0;
  shift_ = are_all_zero_ ? 0 : kBitsOfTotal - 1 - std::ilogb(total);
  allowance_ = 2 * kShareThatMayChange * total;
  halves_ = round.group().sum(
      exec.reduce<std::int64_t>("communities::units", owned, [&](Owned v, std::int64_t& part) {
        for (std::int64_t const units : row(exec.worker(), v).second.units) degrees_[v] += units;
        part += degrees_[v];
      }));
}

std::int64_t Units::units_of(double weight) const {
  return std::max<std::int64_t>(1, std::llround(std::ldexp(weight, shift_)));
}

std::pair<Neighbours, RowUnits> Units::row(Worker worker, Owned v) const {
  Buffer& buffer = buffers_[worker];
  buffer.neighbours.clear();
  buffer.units.clear();
  for (Side const side : {Side::out, Side::in}) {
    if (side == Side::in && !round_.directed()) break;
    for (auto const& [u, values] : round_.readers().valued(worker, v, side)) {
      buffer.neighbours.push_back(u);
      buffer.units.push_back(units_of(values.weight));
    }
  }
  return {buffer.neighbours, {buffer.units}};
}

bool Units::update() {
  check_revised_weights(round_, kWeightedKey);
  std::span<Revision const> const revisions = round_.readers().revisions();
  double changed = 0;
  for (Revision const& revision : revisions)
    changed += revision.is_birth() ? 0 : std::abs(revision.gained_weight());
  allowance_ -= round_.group().sum(changed);
  if (allowance_ < 0) return false;

  degrees_.grow({round_.cover().owned, 0});
  changes_.clear();
  std::int64_t growth = 0;
  for (Revision const& revision : revisions) {
    std::int64_t const gain = (revision.is_present() ? units_of(revision.after.weight) : 0) -
                              (revision.was_present() ? units_of(revision.before.weight) : 0);
    if (revision.is_birth() || gain == 0) continue;
    changes_.push_back({revision.half.row, revision.half.neighbour, gain});
    degrees_[revision.half.row] += gain;
    growth += gain;
  }
  halves_ += round_.group().sum(growth);
  return true;
}

}  // namespace freshet::communities
