// A run's analyses: those of its options, and those that are added and removed while it goes on.
#pragma once

#include <list>

#include "engine/ingest/attendant.hpp"
#include "engine/rounds/absent_names.hpp"
#include "engine/rounds/analysis_thread.hpp"
#include "engine/rounds/directory.hpp"
#include "engine/rounds/requests.hpp"

namespace freshet {

// It is for ingest's thread, but for the directory and the requests.
class Roster final : public Attendant {
 public:
  // Throws UsageError for analyses that are wrong, or do not go together. `from_host` has the same on every
  // rank.
  Roster(Group& group, RunOptions const& options, Host const& host, Control& control, Requests& from_host);

  // Before the stream: those that were added to the run that this one resumes. Returns notices.
  std::vector<std::string> bring_back();
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] Needs needs() const override;
  // Once it is settled what the store keeps. Throws UsageError, or returns notices.
  [[nodiscard]] std::vector<std::string> check_needs(Writer const& writer) const;
  [[nodiscard]] Directory const& directory() const { return directory_; }
  // On rank 0.
  [[nodiscard]] Requests& from_clients() { return from_clients_; }

  // Their threads wait for Control::start().
  void start(RunContext const& run, Writer& writer);
  // Local. Takes no more requests, and waits for the threads.
  Costs join();
  // After that.
  std::vector<std::string> describe_absent();
  // The same, about those whose every= is longer than the run has been.
  [[nodiscard]] std::vector<std::string> describe_rare(double seconds) const;

 private:
  struct Member {
    Member(AnalysisPlan given, bool added, AnalysisSlot& its_slot, std::shared_ptr<LatestResult> its_latest);

    std::string text;
    std::string label;
    bool tracks;
    bool is_on_both_logs = false;  // while it goes over to weights
    Needs needs;
    double every;
    bool ignores_weights;  // and has not said so
    bool was_added;
    std::function<void(AnalysisPlan&)> lead;
    AbsentNames names;
    AnalysisSlot& slot;
    std::shared_ptr<LatestResult> latest;
    std::optional<AnalysisPlan> plan;  // until its thread has it
    std::optional<AnalysisThread> thread;
    std::vector<Request> removals;  // to answer when it has ended
  };
  using Members = std::list<Member>;

  [[nodiscard]] bool has_business() const override;
  void attend(Writer& writer, Backlog backlog) override;
  [[nodiscard]] std::uint64_t vertices_named() const override;
  std::optional<std::string> hear_of_weights() override;
  [[nodiscard]] bool awaits_weights() const override;
  void start_weighing(Writer& writer) override;
  void hear_of_weighted_events() override { has_weighted_events_ = true; }
  [[nodiscard]] bool awaits_tracker(Store const& store) const override;
  void look_at(Store const& store) override;
  void close() override;

  AnalysisPlan plan(std::string const& text, bool may_read_files);
  void check_label(std::string const& label) const;
  Member& enrol(AnalysisPlan plan, bool was_added);
  Member* connect(AnalysisPlan& plan);
  void admit_to_log(Member const& member, Writer& writer) const;
  void end_unread_logs(Writer& writer) const;
  void make_thread(Member& member, Group group, Writer& writer);
  void take(Request request, bool is_from_host, Writer& writer);
  Request::Answer add(std::string const& text, bool may_read_files, Writer& writer);
  void ask_for_alerts(Request request);
  void strike_off(Members::iterator member);
  void forget(Members::iterator member);
  void save_added();

  Group& group_;
  RunOptions const& options_;
  Host const& host_;
  Control& control_;
  Requests& from_host_;
  Requests from_clients_;
  Directory directory_;
  Members members_;
  std::vector<std::string> not_brought_back_;  // as after -a
  std::optional<RunContext> run_;
  bool graph_has_weights_ = false;
  bool has_weighted_events_ = false;
  Costs costs_;  // of those that have been removed
};

}  // namespace freshet
