// Runs the rounds of one analysis in its mode, and says which graph each result is about.
#pragma once

#include <memory>
#include <optional>

#include "comm/group.hpp"
#include "kernels/catalog.hpp"
#include "partition/store.hpp"

namespace freshet {

class Board;
class Probe;

struct Outcome {
  Mode mode;  // a tracker that is off the log makes copy rounds
  Position first;
  Position last;
  Facts facts;
};

class Driver {
 public:
  struct Options {
    int workers = 1;
    int tracker = 0;  // for a tracker, which of the log's readers it is
    Probe* probe = nullptr;
    Board* board = nullptr;
    std::atomic<bool> const* cancelled = nullptr;  // fails the round under way
    std::function<void(std::string const&)> on_notice;
  };

  // Make it before the stream starts: a tracker's first round is about the graph as it is now.
  Driver(AnalysisPlan& plan, Store const& store, Group& group, Options const& options);
  ~Driver();

  // Nothing if a tracker fell off the log; its round is dropped, and the next is a copy round.
  // Throws SharedFailure if the analysis fails.
  std::optional<Outcome> run_round();

  // About the round just run, until rest(). Call them inside Group::together.
  Table table();
  Table witness();
  std::vector<Alert> alerts();

  // The rows of a live or tracked round, after rest() and before the next. Nothing for a tracker that
  // has fallen off the log since.
  std::optional<Table> table_after_rest();

  // Local. Frees what only that round needed.
  void rest();
  // Local. Seconds spent in halo exchanges so far.
  [[nodiscard]] double halo_seconds() const;

 private:
  // What a tracker does next.
  enum class Tracking { start, recompute, update, copy };

  std::optional<Facts> track();
  Facts copy();
  void post_communities();

  AnalysisPlan& plan_;
  Group& group_;
  std::optional<ChangeLog::Reader> log_;
  std::unique_ptr<Round> round_;
  Position start_;
  Tracking tracking_ = Tracking::start;
};

}  // namespace freshet
