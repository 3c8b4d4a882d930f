// One analysis's thread on one rank: when its rounds start, and what becomes of their results.
#pragma once

#include <memory>
#include <thread>

#include "engine/arrivals.hpp"
#include "engine/host.hpp"
#include "engine/publisher.hpp"
#include "engine/shelf.hpp"
#include "io/output/folder.hpp"
#include "kernels/driver.hpp"

namespace freshet {

class Analyst {
 public:
  // What all of a rank's analysts share.
  struct Surroundings {
    RunOptions const& options;
    Host const& host;
    Store const& store;
    Control& control;
    Publisher& publisher;
    Arrivals const& arrivals;
    OutputFolder const* folder;  // on rank 0, with --out
  };

  Analyst(Surroundings const& around, AnalysisPlan plan, Group group, Driver::Options options);

  // Local. The thread runs until its final result, a failure, or the run's cancellation.
  void start();
  void join();

  // From any thread. Under --http the shelf gets the rows of slow rounds, and of others when every rank asks.
  [[nodiscard]] std::string const& label() const { return plan_.label; }
  [[nodiscard]] Shelf const& shelf() const { return shelf_; }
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
  void publish(ResultEvent result);
  void shelve(bool at_rest);
  void publish_alerts(ResultEvent const& result);
  void write(Table const& table, std::vector<std::string> const& files, bool final);

  Surroundings around_;
  AnalysisPlan plan_;
  Group group_;
  Control::Seat& seat_;
  std::unique_ptr<Driver> driver_;
  std::thread thread_;
  std::uint64_t round_ = 0;
  Position covered_;  // the `first` of the last round
  double last_start_ = 0;
  Shelf shelf_;
  std::optional<Shelf::Result> unshelved_;  // the last round, without its rows
  std::uint64_t asks_heard_ = 0;
  double shelving_seconds_ = 0;
  bool failed_ = false;
  double compute_seconds_ = 0;
  double halo_seconds_ = 0;
};

}  // namespace freshet
