#include "engine/control/control.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include <freshet/error.hpp>

namespace freshet {

void Control::check_free_slot() const {
  if (std::ranges::all_of(slots_, &AnalysisSlot::is_taken))
    throw UsageError(
        fmt::format("this run can have no more than {} analyses; remove one first", slots_.size()));
}

AnalysisSlot& Control::take_slot() {
  check_free_slot();
  auto const slot = std::ranges::find(slots_, false, &AnalysisSlot::is_taken);
  slot->is_taken = true;
  slot->number = static_cast<int>(slot - slots_.begin());
  slot->covered = 0;
  slot->settled_in = 0;
  slot->weightless_until = kEndless;
  slot->stop = false;
  if (cancelled_) slot->stop = true;
  slots_used_ = std::max<std::size_t>(slots_used_, slot->number + 1);
  return *slot;
}

void Control::start() {
  clock_.lap();
  started_ = true;
  start_bell_.count_down();
}

void Control::abandon(std::string const& reason) {
  cancel(reason);
  if (!started_) start_bell_.count_down();
}

bool Control::wait_for_start() const {
  start_bell_.wait();
  return started_;
}

bool Control::wait_for_analyses(Position position, double seconds) {
  auto const has_round = [&](AnalysisSlot const& slot) {
    return slot.covered.load(std::memory_order_acquire) > number(position);
  };
  return ingest_bell_.wait([&] { return cancelled_ || std::ranges::all_of(slots_in_use(), has_round); },
                           seconds);
}

Followed Control::followed() {
  Followed all{.waits_for_ingest = callbacks_waiting_ > 0};
  for (AnalysisSlot const& slot : slots_in_use()) {
    if (slot.is_taken && slot.alerts != Alerts::none)
      all = all + Followed{slot.taken, slot.alerts == Alerts::exact ? slot.alerted.load() : kEndless};
  }
  return all;
}

void Control::wait_for_ingest(FunctionRef<void()> wait) {
  if (of_this_thread == nullptr) return wait();
  ++of_this_thread->callbacks_waiting_;
  of_this_thread->ingest_bell_.ring();
  wait();
  --of_this_thread->callbacks_waiting_;
}

void Control::hurry(Position position) {
  hurried_.store(position, std::memory_order_release);
  for (AnalysisSlot& slot : slots_in_use()) {
    if (slot.alerts != Alerts::none) slot.ring_both();
  }
}

void Control::suspend() {
  suspended_ = true;
  for (AnalysisSlot& slot : slots_in_use()) {
    if (!slot.needs_every_change) slot.stop = true;
    slot.ring_both();
  }
}

void Control::wait_for_spool(std::atomic<bool> const& stop) const {
  while (destinations.is_spool_full() && !stop && !suspended_ && !is_told_to_stop())
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void Control::pause(double seconds) {
  ingest_bell_.wait([&] { return cancelled_.load(); }, seconds);
}

void Control::cancel(std::string const& reason) {
  if (!reason.empty() && !has_reason_.test_and_set()) reason_ = reason;
  cancelled_ = true;
  for (AnalysisSlot& slot : slots_) {
    slot.stop = true;
    slot.ring_both();
  }
  ingest_bell_.ring();
}

void Control::raise_durable(Position position) {
  for (Position known = durable_; known < position && !durable_.compare_exchange_weak(known, position);) {
  }
}

}  // namespace freshet
