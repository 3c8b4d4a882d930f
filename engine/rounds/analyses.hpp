// A run's analyses on one rank: which there are, their threads, and what they need of ingest together.
#pragma once

#include <list>

#include "engine/rounds/absent_names.hpp"
#include "engine/rounds/analysis_thread.hpp"
#include "engine/rounds/directory.hpp"
#include "partition/writer.hpp"

namespace freshet {

// What ingest's thread knows of one analysis, whose plan goes to a thread of its own.
struct Member {
  Member(AnalysisPlan given, bool added, AnalysisSlot& its_slot);

  std::string text;  // as after -a
  std::string label;
  bool reads_log;
  bool has_alerts;
  bool is_on_both_logs = false;  // while it goes over to weights
  Needs needs;
  double every;
  bool ignores_weights;                     // and has not said so
  bool was_added;                           // by a request, and not by the options
  std::function<void(AnalysisPlan&)> lead;  // has another analysis follow its communities
  AbsentNames names;
  AnalysisSlot& slot;
  std::shared_ptr<LatestResult> latest;
  std::optional<AnalysisPlan> plan;  // until its thread has it
  std::optional<RowWriter> rows;     // on rank 0, if it gives rows and the run has --out
  std::optional<AnalysisThread> thread;
  std::vector<Request> removals;  // to answer when it has ended
};

// For ingest's thread, but for the directory. Every rank has the same members.
class Analyses {
 public:
  // Makes those of the options. Throws UsageError for any that are wrong.
  Analyses(Group& group, RunOptions const& options, Host const& host, Control& control);

  [[nodiscard]] std::list<Member>& members() { return members_; }
  // Null if none has that label.
  [[nodiscard]] Member* find(std::string const& label);
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] Directory const& directory() const { return directory_; }
  [[nodiscard]] Needs needs() const;
  [[nodiscard]] bool give_alerts() const { return std::ranges::any_of(members_, &Member::has_alerts); }
  // The names of the files that grow with the stream.
  [[nodiscard]] std::vector<std::string> row_files() const;
  // Local, between two batches: what the analyses have learnt up to there.
  std::vector<FutureMemory> ask_for_memories(Instant at);
  // Local. Waits a moment at most, and returns whether those that remember have ended.
  bool wait_for_rememberers();
  // Whether one of those has been added since the last call.
  bool take_new_learner() { return std::exchange(has_new_learner_, false); }

  // ---- Adding one, in this order. The first three throw UsageError, and change no member.

  AnalysisPlan plan(std::string const& text, bool may_read_files, bool is_for_this_run = true);
  // Local. Its label must be new.
  void check_label(std::string const& label);
  // Local. One with community= follows the first member that can lead. Returns that one.
  Member* connect(AnalysisPlan& plan);
  Member& enrol(AnalysisPlan plan, bool was_added);
  // Local. Opens its file of rows, if it is to have one. `folder` is null but on rank 0 with --out.
  static void open_rows(Member& member, OutputFolder const* folder, RowFile::Kept kept);
  // Local, between two batches. Its thread has yet to be started.
  void make_thread(Member& member, Group group, Writer& writer);

  // Local. Removes one that has no thread, or whose thread has ended. Answers those who asked for that.
  void remove(Member& member);
  // Local, between two batches: stops the logs that no tracker reads any more.
  void end_unread_logs(Writer& writer) const;

  // Makes all threads, which wait for Control::start().
  void start(RunContext const& run, Writer& writer);
  // After that.
  [[nodiscard]] RunContext const& run() const { return run_.value(); }
  // Local. Waits for the threads, and returns the costs of all that there have been.
  Costs join();
  // After that: notices of the names that were never a vertex, and of an every= that is longer than the run.
  std::vector<std::string> last_notices(bool has_times);

  // ---- Weights. An analysis that takes them as amounts runs without them until the graph has any.

  [[nodiscard]] bool awaits_weights() const;
  // Local, between two batches: the next may bring the first.
  void start_weighing(Writer& writer);
  // Local. A notice, if some analysis ignores the graph's weights and has not had one.
  std::optional<std::string> notice_of_ignored_weights();

 private:
  void admit_to_log(Member const& member, Writer& writer) const;

  Group& group_;
  RunOptions const& options_;
  Host const& host_;
  Control& control_;
  Directory directory_;
  std::list<Member> members_;
  std::optional<RunContext> run_;
  bool graph_has_weights_ = false;
  bool has_new_learner_ = false;
  Costs costs_;  // of those whose threads have been joined
};

// Once it is settled what the store keeps: throws UsageError if that cannot serve an analysis with these
// needs, and returns a notice if it serves only in part.
std::optional<std::string> check_needs(std::string const& label, Needs needs, Writer const& writer);

}  // namespace freshet
