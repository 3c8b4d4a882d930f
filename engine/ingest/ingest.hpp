// The ingest thread's work: from the sources into the store, in batches.
//
// Changes are read and routed a piece at a time, and each rank then cuts the same batches out of them
// by position alone. So an unpaced batch costs no message, however small it is.
#pragma once

#include "engine/checkpoints/checkpoints.hpp"
#include "engine/ingest/arrivals.hpp"
#include "engine/ingest/lead.hpp"
#include "engine/ingest/pause_meter.hpp"
#include "engine/ingest/reclaimer.hpp"
#include "engine/ingest/streams.hpp"

namespace freshet {

class Ingest {
 public:
  Ingest(Group& group, RunOptions const& options, Inputs& inputs, Generations& stores, Control& control,
         Publisher& publisher, Attendant& attendant);

  // Loads the checkpoint and its journal, if the run has one to go on from. That settles which times are
  // kept and how weights are combined, which are otherwise as wanted.
  void resume(KeptTimes wanted, Repeat repeat);
  // Local, before load().
  void keep_rejected(RejectedLines& rejected) { streams_.keep_rejected(rejected); }
  // Reads the starting graph unless it has resumed, and starts the journal.
  void load();
  // Applies the streams. Returns when the analyses have their final results, or the run is cancelled.
  void stream(Arrivals& arrivals);

  // Local. After a failure, one may still be under way.
  void abandon_save() {
    if (checkpoints_) checkpoints_->abandon();
  }

  [[nodiscard]] Position position() const { return finished_; }
  [[nodiscard]] double clock() const { return writer_.store().progress.latest().clock; }
  [[nodiscard]] Writer& writer() { return writer_; }
  // After resume().
  [[nodiscard]] double least_weight_in_files() const { return streams_.file_limits().least; }
  [[nodiscard]] bool follows_crash() const { return has_recovered_; }
  [[nodiscard]] ClockHistory clock_history() const {
    return checkpoints_ ? checkpoints_->clock_history() : ClockHistory{};
  }
  [[nodiscard]] std::vector<std::string> notices() const {
    return checkpoints_ ? checkpoints_->notices() : std::vector<std::string>();
  }

  // Fills in what ingest knows.
  void summarise(Summary& summary);

 private:
  // What some rank wants of all. Each overrides those before it.
  enum class Order { go_on, stop, cancel };

  void recover(Checkpoints& checkpoints);
  void read_piece(Feed& feed);
  void check_end() const;
  void follow_needs();
  void write_journal(Feed& feed, Checkpoints& checkpoints);
  void check_events();
  void look_for_weights();
  void wait_for_trackers();
  [[nodiscard]] std::string doubt_about_times(Counts const& counts) const;
  void apply_piece(Feed const& feed);
  void apply_until(Position end);
  Position wait_until_due();
  void finish_batch(bool ends_step = false);
  void report();
  void do_chores(std::uint64_t changes);
  [[nodiscard]] Backlog backlog() const;
  void keep_in_step();
  void wind_up();
  Position agree(Position proposal = kEndless);
  void look_at(GraphTotals const& all);
  bool analyses_reach(Position position);
  Checkpoints::Place place();

  Group& group_;
  RunOptions const& options_;
  Control& control_;
  Publisher& publisher_;
  Attendant& attendant_;
  Writer writer_;
  Reclaimer reclaimer_;
  Streams streams_;
  bool keeps_journal_;
  std::optional<Checkpoints> checkpoints_;
  Arrivals* arrivals_ = nullptr;
  Order order_ = Order::go_on;
  bool save_is_due_ = false;
  bool has_business_ = false;  // the attendant has, on some rank
  bool winding_up_ = false;
  bool stopped_ = false;
  bool has_recovered_ = false;
  bool has_resumed_ = false;
  bool has_weights_ = false;
  bool told_of_counts_ = false;
  bool told_of_repeats_ = false;
  bool rises_are_staged_ = false;  // those of the latest piece
  Position applied_{};
  Position finished_{};  // behind applied_ while a batch waits for the next piece to fill it
  Position agreed_at_{};
  Position journalled_{};
  Lead lead_{options_};
  Followed followed_;  // over all ranks, when they last agreed
  double last_waited_ = 0;
  double excess_waiting_ = 0;  // seconds of waiting for trackers less those of work, of late
  std::optional<double> told_of_waiting_;
  GraphTotals totals_;  // this rank's, at finished_
  double load_seconds_ = 0;
  double apply_seconds_ = 0;
  double batch_seconds_ = 0;
  double longest_batch_seconds_ = 0;
  double longest_lag_ = 0;
  double memory_is_due_ = 0;  // when it is next measured
  std::uint64_t resident_bytes_ = 0;
  PauseMeter pauses_;
  std::optional<double> first_read_;
  IngestEvent latest_{};
  IngestEvent reported_{};
};

}  // namespace freshet
