// Brings the store to where the stream starts: from a checkpoint and its journal, or else the starting graph.
#pragma once

#include "engine/ingest/owed_alerts.hpp"
#include "engine/ingest/reclaimer.hpp"
#include "engine/ingest/weight_watch.hpp"

namespace freshet {

class Loader {
 public:
  Loader(IngestContext const& in, WeightWatch& weights, Reclaimer& reclaimer)
      : in_(in), weights_(weights), reclaimer_(reclaimer) {}

  // Loads the checkpoint, if the run has one to go on from. That settles which times are kept and how weights
  // are combined, which are otherwise as wanted. A refusal leaves all files as they were.
  void resume(KeptTimes wanted, Repeat repeat, OwedAlerts& owed);
  // After that: reads the starting graph unless it has resumed, and starts the journal.
  void load(bool has_live_stream);

  [[nodiscard]] bool has_resumed() const { return has_resumed_; }
  // Whether the journal went on past the checkpoint.
  [[nodiscard]] bool follows_crash() const { return follows_crash_; }
  [[nodiscard]] Position position() const { return position_; }
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  void replay_journal(Checkpoints& checkpoints, OwedAlerts& owed);

  IngestContext in_;
  WeightWatch& weights_;
  Reclaimer& reclaimer_;
  bool has_resumed_ = false;
  bool follows_crash_ = false;
  Position position_{};
  double seconds_ = 0;
};

}  // namespace freshet
