// On rank 0: a checkpoint counts only once the exact alerts up to its position are on the disk, since no
// resume could make them again.
#pragma once

#include "engine/output/alert_keeper.hpp"

namespace freshet {

class AlertGate {
 public:
  AlertGate(AlertKeeper& keeper, Control& control, Publisher& publisher)
      : keeper_(keeper), control_(control), publisher_(publisher) {}

  // ---- From ingest's thread.

  void begin_save(Position position) {
    saving_ = keeper_.watches_any() ? position : Position{};
    saved_end_ = keeper_.spool().end();
  }
  [[nodiscard]] std::uint64_t bytes_since_save() const { return keeper_.spool().end() - saved_end_; }

  // Tells the keeper how far the trackers have come, behind the alerts that they have published. A tracker
  // that was cancelled seems to be done.
  void poll() {
    constexpr double kBetweenMarks = 0.1;
    Position const alerted = std::min(control_.followed().alerted, control_.finished());
    if (control_.cancelled() || alerted <= std::max(marked_, keeper_.marked())) return;
    bool const opens = marked_ < saving_.load() && saving_.load() <= alerted;
    if (!opens && (since_marking_.seconds() < kBetweenMarks || publisher_.is_full())) return;
    marked_ = alerted;
    since_marking_.lap();
    publisher_.then([&keeper = keeper_, alerted] { keeper.mark(alerted); });
  }

  // ---- From the saver's.

  bool wait(std::atomic<bool> const& abandoned) {
    while (keeper_.marked() < saving_.load()) {
      if (abandoned || control_.cancelled()) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    keeper_.sync();
    return true;
  }
  void end_save(Position position) { keeper_.spool().release_until(position); }

 private:
  AlertKeeper& keeper_;
  Control& control_;
  Publisher& publisher_;
  std::atomic<Position> saving_{};
  Position marked_{};
  Stopwatch since_marking_;
  Spool::Offset saved_end_ = keeper_.spool().end();
};

}  // namespace freshet
