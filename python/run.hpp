// An engine for a caller that holds the GIL. Every wait lets go of it, and ends at Ctrl-C.
#pragma once

#include <future>
#include <list>
#include <map>

#include <unistd.h>

#include <freshet/engine.hpp>

#include "columns.hpp"
#include "kept_events.hpp"
#include "kept_rows.hpp"

namespace freshet::python {

// This rank's rows.
struct KeptResult {
  std::string event;
  ResultRows rows;
};

class Run {
 public:
  Run(MPI_Comm communicator, RunOptions const& options);
  Run(Run const&) = delete;
  ~Run();

  // As the engine's calls of these names. Those that give false or null do so once the run has ended.
  bool wait_for_start();
  bool push(Op op, Names const& sources, Names const& targets, std::optional<Numbers<double>> const& weights,
            std::optional<Numbers<double>> const& times, std::size_t rows);
  std::shared_ptr<KeptResult> wait_for_result(std::string const& label);
  bool wait_for_alerts();
  void add_analysis(std::string const& spec);
  void remove_analysis(std::string const& label);
  // Returns the summary. Ctrl-C cancels the run.
  std::string finish();
  // Returns when the run has ended.
  void cancel();

  // Those that an analysis has given as the run went, without an event. Null on other ranks, or for another
  // kind. Without `out`, LABEL.history has this rank's rows of history=true.
  std::shared_ptr<KeptResult> kept_rows(std::string const& label, bool takes);
  // After finish().
  [[nodiscard]] std::shared_ptr<KeptResult> final_result(std::string const& label);
  // Whether this is a child of the process that has made it, and so lacks its threads.
  [[nodiscard]] bool is_forked() const { return getpid() != process_; }
  [[nodiscard]] KeptEvents& events() { return events_; }

 private:
  Engine& engine();
  // Runs it on another thread, where it goes on after Ctrl-C. So it may refer to nothing of the caller's.
  bool wait_for(std::function<bool()> call);

  pid_t process_ = getpid();
  KeptEvents events_;
  KeptRows rows_;
  std::mutex finals_mutex_;
  std::map<std::string, std::shared_ptr<KeptResult>> finals_;
  std::optional<Engine> engine_;
  std::list<std::future<bool>> interrupted_;
};

}  // namespace freshet::python
