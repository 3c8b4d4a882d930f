#include "engine/rounds/roster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/ingest/inputs.hpp"
#include "engine/ingest/weighing.hpp"
#include "engine/start_together.hpp"
#include "io/checkpoint/added.hpp"
#include "kernels/communities/followers.hpp"

namespace freshet {
namespace {

// Throws UsageError, or returns a notice.
std::optional<std::string> check_needs_of(std::string const& label, Needs needs, Writer const& writer) {
  if (needs.direction && !writer.store().options.directed)
    throw UsageError(label + ": the graph must be directed; add --directed");
  if (needs.insertions && writer.kept() != KeptTimes::all)
    throw UsageError(label +
                     ": ordered=true can be added only to a run that has had --keep-times from its start");
  if (!needs.times || writer.kept() != KeptTimes::none) return std::nullopt;
  return label + ": its paths have no times, since the run has not had --keep-times from its start";
}

}  // namespace

Roster::Roster(Group& group, RunOptions const& options, Host const& host, Control& control,
               Requests& from_host)
    : group_(group), options_(options), host_(host), control_(control), from_host_(from_host) {
  for (std::string const& text : options.analyses) {
    AnalysisPlan made = plan(text, true);
    check_label(made.label);
    enrol(std::move(made), false);
  }
  if (options.resume) return;  // the leader may be one that is brought back
  for (Member& member : members_) connect(member.plan.value());
}

Roster::Member::Member(AnalysisPlan given, bool added, AnalysisSlot& its_slot,
                       std::shared_ptr<LatestResult> its_latest)
    : text(given.text),
      label(given.label),
      tracks(given.mode == Mode::track),
      needs(given.needs),
      every(given.every),
      ignores_weights(given.ignores_weights),
      was_added(added),
      lead(std::move(given.lead)),
      names(std::move(given.named)),
      slot(its_slot),
      latest(std::move(its_latest)),
      plan(std::move(given)) {}

AnalysisPlan Roster::plan(std::string const& text, bool may_read_files) {
  AnalysisPlan made = plan_analysis(text, host_.kinds, [&](std::string const& path) {
    if (!may_read_files) throw UsageError("an analysis that is added by HTTP may not name a file");
    return read_names(group_, path);
  });
  if (made.witness && options_.out.empty()) {
    throw UsageError(fmt::format("{}: witness=true writes files, so it needs --out DIR", made.label));
  }
  if (made.history && options_.out.empty())
    throw UsageError(fmt::format("{}: history=true writes a file, so it needs --out DIR", made.label));
  prepare_to_lead(made);
  if (graph_has_weights_ && made.awaits_weights()) made.use_weights();
  return made;
}

void Roster::check_label(std::string const& label) const {
  if (std::ranges::count(members_, label, &Member::label) > 0)
    throw UsageError(fmt::format("two analyses are called '{}'; give one another name with as=LABEL", label));
}

Roster::Member& Roster::enrol(AnalysisPlan plan, bool was_added) {
  std::erase_if(not_brought_back_, [&](std::string const& text) { return label_in(text) == plan.label; });
  AnalysisSlot& slot = control_.take_slot();
  slot.needs_every_change = plan.needs.positions;
  slot.alerts = !plan.analysis->has_alerts() ? Alerts::none
                : plan.analysis->is_exact()  ? Alerts::exact
                                             : Alerts::differences;
  auto const latest = std::make_shared<LatestResult>(slot);
  directory_.add(plan.label, latest);
  return members_.emplace_back(std::move(plan), was_added, slot, latest);
}

// One with community= follows the first that can lead. Returns that one.
Roster::Member* Roster::connect(AnalysisPlan& plan) {
  if (!plan.selection.community) return nullptr;
  auto const leader = std::ranges::find_if(
      members_, [](Member const& member) { return member.lead && member.removals.empty(); });
  if (leader == members_.end())
    throw UsageError(plan.label + ": community= needs the run's communities; add -a communities");
  leader->lead(plan);
  return &*leader;
}

// Followers are connected last, when it is settled which analyses there are.
std::vector<std::string> Roster::bring_back() {
  if (!options_.resume) return {};
  std::vector<std::string> texts;
  group_.together([&] {
    if (group_.is_root()) texts = read_added(options_.checkpoint);
  });
  texts.resize(group_.from_root(texts.size()));
  std::vector<std::string> notices;
  auto const leave_out = [&](std::string const& text, char const* reason) {
    not_brought_back_.push_back(text);
    notices.push_back(fmt::format("{} had been added, and is not brought back: {}", text, reason));
  };
  for (std::string& text : texts) {
    text = group_.broadcast(text);
    if (std::ranges::count(options_.analyses, text) > 0) continue;
    try {
      group_.together([&] {
        AnalysisPlan made = plan(text, true);
        if (auto const replaced = std::ranges::find(members_, made.label, &Member::label);
            replaced != members_.end()) {
          notices.push_back(
              fmt::format("{} had been added, and again takes the place of {}", text, replaced->text));
          strike_off(replaced);
        }
        enrol(std::move(made), true);
      });
    } catch (SharedFailure const& failure) {
      leave_out(text, failure.what());
    }
  }
  for (auto member = members_.begin(); member != members_.end();) {
    try {
      connect(member->plan.value());
      ++member;
    } catch (UsageError const& error) {
      if (!member->was_added) throw;
      leave_out(member->text, error.what());
      strike_off(member++);
    }
  }
  return notices;
}

void Roster::strike_off(Members::iterator member) {
  directory_.remove(member->label);
  control_.leave(member->slot);
  member->slot.is_taken = false;
  members_.erase(member);
}

void Roster::save_added() {
  if (options_.checkpoint.empty()) return;
  std::vector<std::string> added = not_brought_back_;
  for (Member const& member : members_) {
    if (member.was_added && member.removals.empty()) added.push_back(member.text);
  }
  group_.together([&] {
    if (group_.is_root()) write_added(options_.checkpoint, added);
  });
}

std::vector<std::string> Roster::texts() const {
  std::vector<std::string> all(members_.size());
  std::ranges::transform(members_, all.begin(), &Member::text);
  return all;
}

Needs Roster::needs() const {
  Needs all;
  for (Member const& member : members_) all = all + member.needs;
  return all;
}

std::vector<std::string> Roster::check_needs(Writer const& writer) const {
  std::vector<std::string> notices;
  for (Member const& member : members_) {
    if (auto notice = check_needs_of(member.label, member.needs, writer))
      notices.push_back(std::move(*notice));
  }
  return notices;
}

std::optional<std::string> Roster::hear_of_weights() {
  std::vector<std::string> labels;
  for (Member& member : members_) {
    if (std::exchange(member.ignores_weights, false)) labels.push_back(member.label);
  }
  if (labels.empty()) return std::nullopt;
  return fmt::format("the edges have weights, which are ignored by {}; katz and degree take weighted=true",
                     fmt::join(labels, ", "));
}

bool Roster::awaits_weights() const {
  return std::ranges::any_of(
      members_, [](Member const& member) { return member.needs.amounts && !member.needs.weights; });
}

// One that is running sees the position in its slot, and makes itself again.
void Roster::start_weighing(Writer& writer) {
  graph_has_weights_ = true;
  for (Member& member : members_) {
    if (!member.needs.amounts || std::exchange(member.needs.weights, true)) continue;
    if (member.plan) {
      member.plan->use_weights();
    } else if (!member.thread.value().has_ended()) {
      admit_to_log(member, writer);
      member.is_on_both_logs = member.tracks;
      member.slot.weightless_until = control_.finished();
    }
  }
}

// Under --when-behind skip, not one that may have fallen off the log.
bool Roster::awaits_tracker(Store const& store) const {
  if (options_.when_behind == WhenBehind::skip &&
      store.progress.finished() - store.origin.position > options_.log_limit)
    return false;
  return std::ranges::any_of(members_, [&](Member const& member) {
    return member.thread && (member.needs.positions || member.needs.insertions) &&
           member.slot.settled_in <= store.generation;
  });
}

std::vector<std::string> Roster::describe_rare(double seconds) const {
  std::vector<std::string> notices;
  for (Member const& member : members_) {
    if (member.every <= seconds) continue;
    notices.push_back(member.label +
                      ": every= goes by the wall clock, and is longer than this whole run; for rounds by the "
                      "data's time, use --step");
  }
  return notices;
}

void Roster::start(RunContext const& run, Writer& writer) {
  run_.emplace(run);
  save_added();
  std::vector<Group> groups;
  while (groups.size() < members_.size()) groups.push_back(group_.duplicate());
  for (auto group = groups.begin(); Member & member : members_) {
    make_thread(member, std::move(*group++), writer);
    member.thread.value().start([this] { return control_.wait_for_start(); });
  }
}

// It holds the log if ingest waits for it.
void Roster::admit_to_log(Member const& member, Writer& writer) const {
  bool const holds = (member.slot.alerts != Alerts::none && options_.when_behind == WhenBehind::wait) ||
                     (options_.sync && member.needs.revisions());
  if (member.tracks) writer.admit_reader(member.slot.number, member.needs, holds);
}

void Roster::end_unread_logs(Writer& writer) const {
  for (bool const with_revisions : {false, true}) {
    auto const reads_it = [&](Member const& member) {
      return member.tracks && (member.needs.revisions() == with_revisions || member.is_on_both_logs);
    };
    if (std::ranges::none_of(members_, reads_it)) writer.end_log(with_revisions);
  }
}

void Roster::make_thread(Member& member, Group group, Writer& writer) {
  admit_to_log(member, writer);
  member.thread.emplace(run_.value(), std::move(member.plan.value()), std::move(group), member.slot,
                        *member.latest);
  member.plan.reset();
}

bool Roster::has_business() const {
  auto const has_left_log = [](Member const& member) {
    return (!member.removals.empty() && member.thread.value().has_ended()) ||
           (member.is_on_both_logs && member.thread.value().has_gone_over_to_weights());
  };
  return from_host_.has_any() || from_clients_.has_any() || std::ranges::any_of(members_, has_left_log);
}

void Roster::attend(Writer& writer, Backlog backlog) {
  for (auto member = members_.begin(); member != members_.end();) {
    auto const next = std::next(member);
    if (member->thread.value().has_gone_over_to_weights()) member->is_on_both_logs = false;
    if (!member->removals.empty() && group_.all(member->thread.value().has_ended())) {
      costs_ = costs_ + member->thread.value().join();
      forget(member);
    }
    member = next;
  }
  end_unread_logs(writer);
  // What the host has pushed comes first. A file may be long, so only a round waits for its end.
  bool const is_due = from_host_.has_any() && (backlog == Backlog::none ||
                                               (backlog == Backlog::file && !from_host_.next_wants_round()));
  if (group_.all(is_due)) take(from_host_.pop(), true, writer);
  if (group_.from_root(from_clients_.has_any())) {
    take(group_.is_root() ? from_clients_.pop() : Request{.answer = [](Request::Answer const& /*answer*/) {}},
         false, writer);
  }
}

void Roster::take(Request request, bool is_from_host, Writer& writer) {
  using enum Request::Answer::Kind;
  Request::Answer answer;
  request.position = control_.finished();
  try {
    Request::Kind const kind = group_.from_root(request.kind);
    std::string const text = group_.broadcast(request.text);
    auto const member = std::ranges::find(members_, text, &Member::label);
    if (is_from_host && group_.any(kind != request.kind || text != request.text)) {
      answer = {refused, kind == Request::Kind::add || kind == Request::Kind::remove
                             ? "every rank must add or remove the same analysis"
                             : "every rank must wait for the same thing"};
    } else if (kind == Request::Kind::add) {
      answer = add(text, is_from_host, writer);
    } else if (kind == Request::Kind::nothing) {
      answer = {done};
    } else if (kind == Request::Kind::alerts) {
      return ask_for_alerts(std::exchange(request, {}));
    } else if (member == members_.end()) {
      answer = {unknown, directory_.describe_unknown(text)};
    } else if (kind == Request::Kind::result) {
      return member->thread.value().ask_for_result(std::exchange(request, {}));
    } else {
      member->removals.push_back(std::exchange(request, {}));
      member->slot.stop = true;
      member->slot.ring_both();
      return save_added();
    }
  } catch (...) {
    if (request.answer) request.answer({});
    throw;
  }
  request.answer(answer);
}

Request::Answer Roster::add(std::string const& text, bool may_read_files, Writer& writer) {
  RunContext const& run = run_.value();
  std::optional<AnalysisPlan> made;
  Member* leader = nullptr;
  std::optional<std::string> lacking;
  bool const has_repeated_event = group_.any(writer.has_repeated_event());
  Repeat repeat = writer.repeat();
  try {
    group_.together([&] {
      made = plan(text, may_read_files);
      check_label(made->label);
      lacking = check_needs_of(made->label, made->needs, writer);
      if (is_torn(options_, needs() + made->needs) && has_weighted_events_) throw UsageError(kTorn);
      repeat = next_repeat(options_, needs() + made->needs, repeat, has_repeated_event);
      leader = connect(*made);
      control_.check_room();
      if (run.folder != nullptr) run.folder->admit(made->label);
    });
  } catch (SharedFailure const& failure) {
    return {Request::Answer::Kind::refused, failure.what()};
  }
  Member& member = enrol(std::move(made.value()), true);
  save_added();
  run.publisher.publish(NoticeEvent{
      .message =
          fmt::format("{}: added at position {}, as {}", member.label, number(control_.finished()), text),
      .added = member.label,
      .repeat = repeat != writer.repeat() ? std::optional(repeat) : std::nullopt});
  writer.weigh_by(repeat);
  if (lacking) run.publisher.publish(NoticeEvent{*lacking});
  make_thread(member, group_.duplicate(), writer);
  start_together(group_,
                 [&](std::function<bool()> may_run) { member.thread.value().start(std::move(may_run)); });
  if (leader != nullptr) leader->thread.value().ask_for_round();
  return {Request::Answer::Kind::done, member.label, control_.finished()};
}

// It is answered when all have answered. One that has failed or been removed has no more to give.
void Roster::ask_for_alerts(Request request) {
  struct Answers {
    std::function<void(Request::Answer const&)> pass_on;
    std::size_t awaited = 1;
    Request::Answer all{Request::Answer::Kind::done};
    std::mutex mutex{};
  };
  auto const gives_alerts = [](Member const& member) {
    return member.slot.alerts != Alerts::none && member.removals.empty();
  };
  auto const answers = std::make_shared<Answers>();
  answers->pass_on = std::move(request.answer);
  answers->awaited += std::ranges::count_if(members_, gives_alerts);
  request.answer = [answers](Request::Answer const& answer) {
    std::lock_guard const lock(answers->mutex);
    if (answer.kind == Request::Answer::Kind::too_late) answers->all = answer;
    if (--answers->awaited == 0) answers->pass_on(answers->all);
  };
  for (Member& member : members_) {
    if (gives_alerts(member)) member.thread.value().ask_for_result(request);
  }
  request.answer({Request::Answer::Kind::done});
}

// One that was to be removed, and whose thread has ended.
void Roster::forget(Members::iterator member) {
  std::string const label = member->label;
  std::vector<Request> const removals = std::move(member->removals);
  strike_off(member);
  Position const position = control_.finished();
  run_.value().publisher.publish(NoticeEvent{
      .message = fmt::format("{}: removed at position {}", label, number(position)), .removed = label});
  for (Request const& removal : removals) removal.answer({Request::Answer::Kind::done, label, position});
}

std::uint64_t Roster::vertices_named() const {
  std::uint64_t named = 0;
  for (Member const& member : members_) named += member.names.size();
  return named;
}

void Roster::look_at(Store const& store) {
  for (Member& member : members_) member.names.look_in(store);
}

void Roster::close() {
  from_host_.close();
  from_clients_.close();
}

Costs Roster::join() {
  close();
  for (auto member = members_.begin(); member != members_.end();) {
    if (member->thread) costs_ = costs_ + member->thread->join();
    member->removals.empty() ? void(++member) : forget(member++);
  }
  return costs_;
}

std::vector<std::string> Roster::describe_absent() {
  look_at(*run_.value().stores.latest());
  std::vector<std::string> notices;
  for (Member const& member : members_)
    std::ranges::copy(member.names.describe(group_, member.label, options_.drop_isolated == true),
                      std::back_inserter(notices));
  return notices;
}

}  // namespace freshet
