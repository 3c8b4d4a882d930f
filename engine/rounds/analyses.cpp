#include "engine/rounds/analyses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/sources/inputs.hpp"
#include "io/alerts/alert_id.hpp"
#include "io/speller.hpp"
#include "io/steps.hpp"
#include "kernels/communities/followers.hpp"

namespace freshet {

std::optional<std::string> check_needs(std::string const& label, Needs needs, Writer const& writer) {
  if (needs.direction && !writer.store().options.directed)
    throw UsageError(label + ": the graph must be directed; add --directed");
  if (needs.insertions && writer.kept() != KeptTimes::all)
    throw UsageError(label +
                     ": ordered=true can be added only to a run that has had --keep-times from its start");
  if (!needs.times || writer.kept() != KeptTimes::none) return std::nullopt;
  return label + ": its paths have no times, since the run has not had --keep-times from its start";
}

Member::Member(AnalysisPlan given, bool added, AnalysisSlot& its_slot)
    : text(given.text),
      label(given.label),
      reads_log(given.reads_log()),
      has_alerts(given.analysis->has_alerts()),
      needs(given.needs),
      every(given.every),
      ignores_weights(given.ignores_weights),
      was_added(added),
      lead(std::move(given.lead)),
      names(std::move(given.named)),
      slot(its_slot),
      latest(std::make_shared<LatestResult>(its_slot)),
      plan(std::move(given)) {}

Analyses::Analyses(Group& group, RunOptions const& options, Host const& host, Control& control)
    : group_(group), options_(options), host_(host), control_(control) {
  for (std::string const& text : options.analyses) {
    AnalysisPlan made = plan(text, true);
    check_label(made.label);
    enrol(std::move(made), false);
  }
  if (options.resume) return;  // the leader may be one that is brought back
  for (Member& member : members_) connect(member.plan.value());
}

Member* Analyses::find(std::string const& label) {
  auto const found = std::ranges::find(members_, label, &Member::label);
  return found == members_.end() ? nullptr : &*found;
}

std::vector<std::string> Analyses::texts() const {
  std::vector<std::string> all(members_.size());
  std::ranges::transform(members_, all.begin(), &Member::text);
  return all;
}

Needs Analyses::needs() const {
  Needs all;
  for (Member const& member : members_) all = all + member.needs;
  return all;
}

AnalysisPlan Analyses::plan(std::string const& text, bool may_read_files, bool is_for_this_run) {
  AnalysisPlan made = plan_analysis(
      text, host_.kinds,
      [&](std::string const& path) {
        if (!may_read_files) throw UsageError("an analysis that is added by HTTP may not name a file");
        return read_names(group_, path, options_);
      },
      [speller = Speller(options_.names)](std::string const& name) { return speller.spell_key(name); },
      window_of(options_));
  if (made.witness && options_.out.empty()) {
    throw UsageError(fmt::format("{}: witness=true writes files, so it needs --out DIR", made.label));
  }
  if (made.history && options_.out.empty() && !host_.keeps_history)
    throw UsageError(fmt::format("{}: history=true writes a file, so it needs --out DIR", made.label));
  if (is_for_this_run && !made.columns.empty() && options_.out.empty() &&
      !group_.from_root(host_.on_rows != nullptr))
    throw UsageError(fmt::format("{0}: its rows go to {0}.csv, so it needs --out DIR", made.label));
  std::uint64_t const of_kind = made.subject = digest_of(made.kind);
  for (std::string const& name : made.named) made.subject += digest_of(name, of_kind);
  prepare_to_lead(made);
  if (graph_has_weights_ && made.awaits_weights()) made.use_weights();
  return made;
}

void Analyses::check_label(std::string const& label) {
  if (find(label) != nullptr)
    throw UsageError(fmt::format("two analyses are called '{}'; give one another name with as=LABEL", label));
}

Member* Analyses::connect(AnalysisPlan& plan) {
  if (!plan.selection.community) return nullptr;
  auto const leader = std::ranges::find_if(
      members_, [](Member const& member) { return member.lead && member.removals.empty(); });
  if (leader == members_.end())
    throw UsageError(plan.label + ": community= needs the run's communities; add -a communities");
  leader->lead(plan);
  return &*leader;
}

Member& Analyses::enrol(AnalysisPlan plan, bool was_added) {
  AnalysisSlot& slot = control_.take_slot();
  slot.needs_every_change = plan.needs.positions;
  // Rows that are given as the run goes must not be lost either.
  slot.alerts = !plan.analysis->has_alerts() && plan.columns.empty() ? Alerts::none
                : plan.analysis->is_exact()                          ? Alerts::exact
                                                                     : Alerts::differences;
  Member& member = members_.emplace_back(std::move(plan), was_added, slot);
  directory_.add(member.label, member.latest);
  return member;
}

// It holds the log if ingest waits for it.
void Analyses::admit_to_log(Member const& member, Writer& writer) const {
  bool const holds = (member.slot.alerts != Alerts::none && options_.when_behind == WhenBehind::wait) ||
                     (options_.sync && member.needs.revisions());
  if (member.reads_log) writer.admit_reader(member.slot.number, member.needs, holds);
}

void Analyses::end_unread_logs(Writer& writer) const {
  for (bool const with_revisions : {false, true}) {
    auto const reads_it = [&](Member const& member) {
      return member.reads_log && (member.needs.revisions() == with_revisions || member.is_on_both_logs);
    };
    if (std::ranges::none_of(members_, reads_it)) writer.end_log(with_revisions);
  }
}

std::vector<std::string> Analyses::row_files() const {
  std::vector<std::string> files;
  for (Member const& member : members_) {
    if (!member.plan.value().columns.empty()) files.push_back(member.label + ".csv");
  }
  return files;
}

void Analyses::open_rows(Member& member, OutputFolder const* folder, RowFile::Kept kept) {
  std::vector<std::string> const& columns = member.plan.value().columns;
  if (folder == nullptr || columns.empty()) return;
  member.rows.emplace(folder->claim(member.label + ".csv"), columns, kept);
}

std::vector<FutureMemory> Analyses::ask_for_memories(Instant at) {
  std::vector<FutureMemory> memories;
  for (Member& member : members_) {
    if (!member.needs.tape && !member.needs.remembers) continue;
    memories.push_back(member.thread
                           ? member.thread->ask_for_memory(at)
                           : at_hand(memory_of(member.plan.value(), member.rows ? &*member.rows : nullptr)));
  }
  return memories;
}

bool Analyses::wait_for_rememberers() {
  auto const is_busy = [](Member const& member) {
    return member.needs.remembers && member.thread && !member.thread->has_ended();
  };
  if (std::ranges::any_of(members_, is_busy)) control_.pause(1e-3);
  return std::ranges::none_of(members_, is_busy);
}

void Analyses::make_thread(Member& member, Group group, Writer& writer) {
  admit_to_log(member, writer);
  if (member.needs.tape)
    member.plan.value().tape = writer.admit_to_tape(
        writer.store().progress.finished(), options_.when_behind == WhenBehind::wait || options_.sync);
  has_new_learner_ |= member.needs.tape && control_.has_started();
  member.thread.emplace(run_.value(), std::move(member.plan.value()), std::move(group), member.slot,
                        *member.latest, member.rows ? &*member.rows : nullptr);
  member.plan.reset();
}

void Analyses::remove(Member& member) {
  if (member.thread) costs_ = costs_ + member.thread->join();
  std::string const label = member.label;
  std::vector<Request> const removals = std::move(member.removals);
  directory_.remove(label);
  control_.leave(member.slot);
  member.slot.is_taken = false;
  members_.remove_if([&](Member const& each) { return each.label == label; });
  if (removals.empty()) return;
  Position const position = control_.finished();
  run().publisher.publish(NoticeEvent{
      .message = fmt::format("{}: removed at position {}", label, number(position)), .removed = label});
  for (Request const& removal : removals) removal.answer({Request::Answer::Kind::done, label, position});
}

void Analyses::start(RunContext const& run, Writer& writer) {
  run_.emplace(run);
  std::vector<Group> groups;
  while (groups.size() < members_.size()) groups.push_back(group_.duplicate());
  for (auto group = groups.begin(); Member & member : members_) {
    make_thread(member, std::move(*group++), writer);
    member.thread.value().start([this] { return control_.wait_for_start(); });
  }
}

Costs Analyses::join() {
  for (auto next = members_.begin(); next != members_.end();) {
    Member& member = *next++;
    if (!member.removals.empty()) {
      remove(member);
    } else if (member.thread) {
      costs_ = costs_ + member.thread->join();
    }
  }
  return costs_;
}

std::vector<std::string> Analyses::last_notices(bool has_times) {
  std::vector<std::string> notices;
  for (Member& member : members_) {
    member.names.look_in(*run().stores.latest());
    std::ranges::copy(member.names.describe(group_, member.label, options_.drop_isolated == true),
                      std::back_inserter(notices));
    if (!has_times || options_.step || member.every <= control_.now()) continue;
    notices.push_back(member.label +
                      ": every= goes by the wall clock, and is longer than this whole run; for rounds by the "
                      "data's time, use --step");
  }
  return notices;
}

bool Analyses::awaits_weights() const {
  return std::ranges::any_of(
      members_, [](Member const& member) { return member.needs.amounts && !member.needs.weights; });
}

// One that is running sees the position in its slot, and makes itself again.
void Analyses::start_weighing(Writer& writer) {
  graph_has_weights_ = true;
  for (Member& member : members_) {
    if (!member.needs.amounts || std::exchange(member.needs.weights, true)) continue;
    if (member.plan) {
      std::unique_ptr<Analysis> const before = std::move(member.plan->analysis);
      member.plan->use_weights();
      if (member.needs.remembers) member.plan->analysis->go_on_from(*before);
    } else if (!member.thread.value().has_ended()) {
      admit_to_log(member, writer);
      member.is_on_both_logs = member.reads_log;
      member.slot.weightless_until = control_.finished();
    }
  }
}

std::optional<std::string> Analyses::notice_of_ignored_weights() {
  std::vector<std::string> labels;
  for (Member& member : members_) {
    if (std::exchange(member.ignores_weights, false)) labels.push_back(member.label);
  }
  if (labels.empty()) return std::nullopt;
  return fmt::format(
      "the edges have weights, which are ignored by {}; katz, degree, closeness and betweenness take "
      "weighted=true",
      fmt::join(labels, ", "));
}

}  // namespace freshet
