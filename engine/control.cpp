#include "engine/control.hpp"

#include <algorithm>

namespace freshet {

void Control::wait_for_analyses(Position position) {
  auto const has_round = [&](Seat const& seat) {
    return seat.covered.load(std::memory_order_acquire) > number(position);
  };
  ingest_bell_.wait([&] { return cancelled_ || std::ranges::all_of(seats_, has_round); });
}

void Control::pause(double seconds) {
  ingest_bell_.wait([&] { return cancelled_.load(); }, seconds);
}

void Control::cancel(std::string const& reason) {
  if (!reason.empty() && !has_reason_.test_and_set()) reason_ = reason;
  cancelled_ = true;
  wake_analyses();
  ingest_bell_.ring();
}

}  // namespace freshet
