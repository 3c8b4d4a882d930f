#include "kernels/degree/degree.hpp"

#include "kernels/graph/weights.hpp"

namespace freshet {

std::unique_ptr<Analysis> make_degree(Setup& setup) {
  Keys& given = setup.keys;
  auto const side = given.text("side");
  auto const exact = given.flag("exact");
  DegreeKeys const keys{read_weighted(setup, false), given.number("above"),
                        side == "out" ? Side::out : Side::in, exact.value_or(true)};
  if (side && side != "in" && side != "out") given.refuse("side must be in or out");
  if (keys.above && *keys.above < 0) given.refuse("above must be at least 0");
  if (!keys.above && exact.value_or(false)) given.refuse("exact= goes with above=X");
  if (keys.above && setup.mode != Mode::track) given.refuse("above= gives alerts, which need mode=track");
  setup.needs.nonnegative = false;
  setup.needs.direction = side.has_value();
  setup.needs.positions = keys.above.has_value();
  return setup.mode == Mode::live ? make_live_degree(keys) : make_tracked_degree(keys);
}

}  // namespace freshet
