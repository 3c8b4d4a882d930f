// One analysis's thread on one rank, which decides when its rounds start.
#pragma once

#include <memory>
#include <thread>

#include "engine/rounds/latest_result.hpp"
#include "engine/run_context.hpp"
#include "kernels/rounds/driver.hpp"

namespace freshet {

class AnalysisThread {
 public:
  // A tracker is the log's reader number `log_reader`.
  AnalysisThread(RunContext const& run, AnalysisPlan plan, Group group, int log_reader);

  // Local. The thread runs until its final result, a failure, or the run's cancellation.
  void start();
  void join();

  // From any thread. Under --http it keeps the rows of slow rounds, and of others when every rank asks.
  [[nodiscard]] std::string const& label() const { return plan_.label; }
  [[nodiscard]] LatestResult const& latest() const { return latest_; }
  void ask_for_latest();

  // After join().
  [[nodiscard]] std::vector<std::string> const& named_vertices() const { return plan_.named; }
  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] double compute_seconds() const { return compute_seconds_; }
  [[nodiscard]] double halo_seconds() const { return halo_seconds_; }
  [[nodiscard]] std::uint64_t bytes_sent() const { return group_.bytes_sent(); }
  [[nodiscard]] std::uint64_t messages_sent() const { return group_.messages_sent(); }

 private:
  void run();
  bool wait_for_changes();
  bool run_round();
  void list_rows(bool released);

  RunContext run_;
  AnalysisPlan plan_;
  Group group_;
  AnalysisSlot& slot_;
  std::unique_ptr<Driver> driver_;
  std::thread thread_;
  std::uint64_t round_ = 0;
  Position covered_;  // the `first` of the last round
  double last_start_ = 0;
  LatestResult latest_;
  std::optional<LatestResult::Rows> unlisted_;  // the last round, without its rows
  std::uint64_t asks_heard_ = 0;
  double listing_seconds_ = 0;
  bool failed_ = false;
  double compute_seconds_ = 0;
  double halo_seconds_ = 0;
};

}  // namespace freshet
