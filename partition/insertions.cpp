#include "partition/insertions.hpp"

#include <array>

namespace freshet {

char const* spelling_of(Repeat repeat) {
  return std::array{"last", "sum", "min", "max", "events"}.at(static_cast<std::size_t>(repeat));
}

double combined(Repeat how, double held, double weight) {
  if (how == Repeat::sum) return held + weight;
  return how == Repeat::last ? weight : how == Repeat::min ? std::min(held, weight) : std::max(held, weight);
}

double Insertions::first(double latest) const {
  return std::min({latest, times().empty() ? latest : times().front(),
                   weights().empty() ? latest : weights().front().time});
}

bool Insertions::add_time(EdgeValues const& held, double time) {
  if (times_.size() == 0 && held.time != kNoTime) times_.add(held.time);
  return times_.add(time);
}

void Insertions::add_weight(Repeat how, EdgeValues const& held, Weighed insertion) {
  if (weights_.size() == 0) add_weight(how, {held.time, held.weight});
  add_weight(how, insertion);
}

void Insertions::add_weight(Repeat how, Weighed insertion) {
  std::size_t place = weights_.place_of(insertion.time);
  bool const has_its_time = weights_.has(insertion.time, place);
  if (how == Repeat::sum) {
    if (!has_its_time) return weights_.add(insertion), sum_.add(insertion.weight);
    double& of_time = weights_.all()[place].weight;
    sum_.add(-of_time);
    return sum_.add(of_time += insertion.weight);
  }
  auto const is_as_good = [&](double a, double b) { return combined(how, a, b) == a; };
  if (place < weights_.size() && is_as_good(weights()[place].weight, insertion.weight)) return;
  has_its_time ? void(weights_.all()[place] = insertion) : void(weights_.add(insertion));
  for (; place > 0 && is_as_good(insertion.weight, weights()[place - 1].weight); --place)
    weights_.erase(place - 1);
}

double Insertions::weigh_after(Repeat how, double horizon, double held) {
  if (weights_.size() == 0) return held;
  bool const sums = how != Repeat::min && how != Repeat::max;
  for (; weights_.size() > 1 && weights().front().time <= horizon; weights_.erase(0)) {
    if (sums) sum_.add(-weights().front().weight);
  }
  return sums ? sum_.value() : weights().front().weight;
}

}  // namespace freshet
