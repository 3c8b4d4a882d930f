#include "engine/control.hpp"

#include <algorithm>

namespace freshet {

void Control::start() {
  clock_.lap();
  started_ = true;
  wake_analyses();
}

void Control::abandon(std::string const& reason) {
  abandoned_ = true;
  cancel(reason);
}

bool Control::wait_for_start(AnalysisSlot& slot) {
  slot.bell.wait([&] { return started_ || abandoned_; });
  return started_;
}

bool Control::wait_for_analyses(Position position, double seconds) {
  auto const has_round = [&](AnalysisSlot const& slot) {
    return slot.covered.load(std::memory_order_acquire) > number(position);
  };
  return ingest_bell_.wait([&] { return cancelled_ || std::ranges::all_of(slots_, has_round); }, seconds);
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
