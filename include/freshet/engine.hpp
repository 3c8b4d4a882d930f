// For a host program: one run, from its sources to its final results. See docs/library.md.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <mpi.h>

#include <freshet/error.hpp>
#include <freshet/events.hpp>
#include <freshet/function_ref.hpp>

namespace freshet {

class Probe;

// Rows of a result, with the columns of its CSV file.
struct ResultRows {
  struct Column {
    std::string title;
    std::variant<std::vector<std::string>, std::vector<std::int64_t>, std::vector<double>> cells;
  };

  // `Cell` is std::string for vertices, std::int64_t for counts, and double for scores.
  template <class Cell>
  [[nodiscard]] std::vector<Cell> const& column(std::string_view title) const {
    for (Column const& column : columns) {
      auto const* const cells = std::get_if<std::vector<Cell>>(&column.cells);
      if (cells != nullptr && column.title == title) return *cells;
    }
    throw Error("the result has no column '" + std::string(title) + "' of that type");
  }

  std::vector<Column> columns;
};

// One round's result. It lasts for the receiver's call. A round costs nothing more unless its rows are asked
// for.
class Result {
 public:
  // `rows(top)` gives the highest rows, or without a number this rank's.
  Result(ResultEvent const& event, FunctionRef<ResultRows(std::optional<std::uint64_t> top)> rows)
      : event_(event), rows_(rows) {}

  // The same on every rank, but for its times.
  [[nodiscard]] ResultEvent const& event() const { return event_; }

  // Collective: call these on every rank or on none. This rank's share of the rows.
  [[nodiscard]] ResultRows rows() const { return rows_(std::nullopt); }
  // On rank 0 the highest rows of all ranks, in falling order. On the others, none.
  [[nodiscard]] ResultRows top(std::uint64_t count) const { return rows_(count); }

 private:
  ResultEvent const& event_;
  FunctionRef<ResultRows(std::optional<std::uint64_t>)> rows_;
};

// What a host program brings to a run.
struct Host {
  Listener listener;
  // Gets each round's result on every rank, on the analysis's own thread, which waits for it. If it
  // throws, the run ends.
  std::function<void(Result const&)> receiver;
  std::vector<Kind> kinds = built_in_kinds();
  // Whether pushed changes follow the options' streams. The same on every rank.
  bool pushes = true;
  // Once it is true on any rank, the run saves its checkpoint and ends. Without one it ends with final
  // results for the position that it has reached.
  std::atomic<bool> const* stop = nullptr;
  Probe* probe = nullptr;  // for tests
  // Called on the listener's thread after each event, or each batch of alerts. So a listener may gather its
  // output, and write it here.
  std::function<void()> after_events{};
  // Make it true when the listener can no longer pass alerts on. A resume then gives them again.
  std::atomic<bool> const* has_lost_output = nullptr;
  // Gets the rows of `features` as they are made, in order, on rank 0. A call may have none. After a crash,
  // those past the checkpoint come again. If it throws, the run ends.
  std::function<void(std::string const& label, ResultRows rows)> on_rows{};
  // Whether to keep each edge's latest time, for a `subgraph` that is added later. The same on every rank.
  bool keeps_times = false;
  // Whether the receiver keeps the rows of history=true, so that a run needs no `out` for it. Likewise.
  bool keeps_history = false;
};

// What a change can carry beside its ends.
struct EdgeData {
  double weight = 1;
  std::optional<double> time;  // in seconds; an edge without one never expires
};

struct PushedChange {
  std::string_view source;
  std::string_view target;
  Op op = Op::insert;
  EdgeData data{};
};

// MPI, with MPI_THREAD_MULTIPLE, and Kokkos must be running for as long as it lives. What ends a run is
// thrown as an Error on every rank. An analysis that fails does not end it: the summary counts those.
class Engine {
 public:
  // Collective, with the same options on every rank. Checks them, and starts the run on threads of its
  // own and a duplicate of the communicator.
  Engine(MPI_Comm communicator, RunOptions options, Host host = {});
  // Without finish() this cancels the run, on all ranks.
  ~Engine();

  // Local, from any thread. One rank's changes keep their order. A push waits while the store is behind,
  // and returns false, without effect, once the run has ended. A bad name or number throws Error here.
  bool insert(std::string_view source, std::string_view target, EdgeData const& data = {});
  bool remove(std::string_view source, std::string_view target, std::optional<double> time = {});
  // The same for many at a time, which is faster. If it throws or returns false, none of them is pushed.
  bool push(std::span<PushedChange const> changes);
  // Local. Whether, within so many seconds, a push would not have to wait.
  bool wait_for_room(double seconds);
  // Local. Returns true once this rank's changes so far come before any that a rank may push next.
  bool flush();

  // Collective, with the same argument on every rank, and not from the receiver. Starts an analysis, given as
  // after -a, on a graph that has the changes pushed so far. If it cannot, this throws and the run goes on.
  void add_analysis(std::string const& spec);
  // The same, to end one without a final result. Returns when its memory is freed.
  void remove_analysis(std::string const& label);

  // These three are collective too. They return false if the run ends first, and finish() then says why.
  // Waits until the starting graph or the checkpoint is loaded.
  bool wait_for_start();
  // Makes the analysis run a round, once ingest has reached a live source or the pushes, and has applied the
  // changes pushed so far. `receiver` gets it as the host's does. Throws if the analysis has failed.
  bool wait_for_result(std::string const& label, std::function<void(Result const&)> receiver);
  // The same for every analysis that gives alerts and has not failed. The listener has then had them.
  bool wait_for_alerts();

  // Local, from any thread. Ends the run on all ranks without final results, and finish() throws the reason.
  void cancel(std::string const& reason);
  // Collective, once. Ends the pushes, and waits for the rest of the input and the final results.
  Summary finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace freshet
