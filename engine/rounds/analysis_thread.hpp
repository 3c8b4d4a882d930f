// One analysis's thread on one rank, which decides when its rounds start.
#pragma once

#include <memory>
#include <thread>

#include "engine/control/requests.hpp"
#include "engine/output/result_writer.hpp"
#include "engine/rounds/handover.hpp"
#include "engine/rounds/latest_result.hpp"

namespace freshet {

// What an analysis has cost one rank.
struct Costs {
  double compute_seconds = 0;
  double halo_seconds = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t messages_sent = 0;
  std::uint64_t failures = 0;

  Costs operator+(Costs const& other) const {
    return {compute_seconds + other.compute_seconds, halo_seconds + other.halo_seconds,
            bytes_sent + other.bytes_sent, messages_sent + other.messages_sent, failures + other.failures};
  }
};

// Local, between two rounds. Waits until the rows that it has given are on the disk.
Memory memory_of(AnalysisPlan const& plan, RowWriter* rows);

class AnalysisThread {
 public:
  // On ingest's thread, between two batches. The log has admitted a tracker under its slot's number.
  AnalysisThread(RunContext const& run, AnalysisPlan plan, Group group, AnalysisSlot& slot,
                 LatestResult& latest, RowWriter* rows);

  // Local. The thread first waits for `may_run`. It then runs until its final result, a failure, or its
  // slot's `stop`.
  void start(std::function<bool()> may_run);
  [[nodiscard]] bool has_ended() const { return ended_; }
  Costs join();

  // Whether it has been made again to use weights, and has left the log that has none.
  [[nodiscard]] bool has_gone_over_to_weights() const { return has_gone_over_; }
  // On every rank: there is to be another round, even if nothing changes.
  void ask_for_round();
  // The same. Its receiver gets that round, and it is answered when the listeners have had its events.
  void ask_for_result(Request request);
  // On every rank, for one that learns: what it has learnt when it comes to the latest batch's end.
  FutureMemory ask_for_memory(Instant at);

 private:
  void run();
  bool is_stopped();
  bool wait_for_changes();
  void make_driver(std::optional<Instant> start = {});
  [[nodiscard]] bool is_behind() const;
  bool follow(bool wants_difference);
  bool catch_up();
  void hand_over();
  std::optional<Instant> follow_past_saves(bool wants_difference);
  std::optional<Outcome> make_round(bool wants_difference, std::optional<Instant> agreed);
  void move_on(bool to_weights = false);
  std::optional<Outcome> try_round(bool wants_difference, std::optional<Instant> agreed = {});
  void tell_of_trouble(TroubleEvent::Kind kind, std::string message,
                       std::optional<Position> missed_until = {});
  bool run_round(std::optional<Instant> agreed);
  void list_rows(bool released);

  RunContext run_;
  AnalysisPlan plan_;
  Group group_;
  AnalysisSlot& slot_;
  LatestResult& latest_;
  RowWriter* rows_;
  ResultWriter results_;
  Handover handover_;
  std::shared_ptr<Store const> store_;
  std::unique_ptr<Driver> driver_;
  std::thread thread_;
  std::atomic<bool> ended_ = false;
  std::atomic<bool> has_gone_over_ = false;
  std::uint64_t round_ = 0;
  std::uint64_t first_round_in_store_ = 0;
  Position covered_;  // the `first` of the last round
  Position followed_ =
      covered_;  // its alerts have been given up to here, or it has said that they are missed
  bool has_dropped_round_ = false;
  bool failed_ = false;  // or was stopped in mid-round
  double last_start_ = 0;
  std::optional<LatestResult::Rows> unlisted_;  // the last round, without its rows
  std::uint64_t asks_heard_ = 0;
  std::atomic<std::uint64_t> rounds_asked_ = 0;
  std::uint64_t rounds_asked_heard_ = 0;
  Requests for_results_;
  std::atomic<std::uint64_t> results_asked_ = 0;
  std::uint64_t results_asked_heard_ = 0;
  std::vector<Request> awaiting_;  // the next round
  Request::Answer why_ended_;
  std::uint64_t notices_ = 0;
  double listing_seconds_ = 0;
  Costs costs_;
};

}  // namespace freshet
