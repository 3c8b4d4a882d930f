#include "engine/rounds/request_task.hpp"

#include <fmt/format.h>

#include "engine/control/start_together.hpp"
#include "engine/sources/weighing.hpp"

namespace freshet {

Task::State RequestTask::poll() {
  auto const has_left_log = [](Member const& member) {
    return (!member.removals.empty() && member.thread.value().has_ended()) ||
           (member.is_on_both_logs && member.thread.value().has_gone_over_to_weights());
  };
  bool const has_work = from_host_.has_any() || from_clients_.has_any() ||
                        std::ranges::any_of(analyses_.members(), has_left_log);
  return has_work ? State::pending : State::idle;
}

bool RequestTask::run(BatchEnd const& end) {
  for (auto next = analyses_.members().begin(); next != analyses_.members().end();) {
    Member& member = *next++;
    if (member.thread.value().has_gone_over_to_weights()) member.is_on_both_logs = false;
    if (!member.removals.empty() && group_.all(member.thread.value().has_ended())) analyses_.remove(member);
  }
  analyses_.end_unread_logs(writer_);
  // What the host has pushed comes first. A file may be long, so only a round waits for its end.
  bool const is_due =
      from_host_.has_any() &&
      (end.backlog == Backlog::none || (end.backlog == Backlog::file && !from_host_.next_wants_round()));
  if (group_.all(is_due)) take(from_host_.pop(), true);
  if (group_.from_root(from_clients_.has_any())) {
    take(group_.is_root() ? from_clients_.pop() : Request{.answer = [](Request::Answer const& /*answer*/) {}},
         false);
  }
  return false;
}

void RequestTask::take(Request request, bool is_from_host) {
  using enum Request::Answer::Kind;
  Request::Answer answer;
  request.position = analyses_.run().control.finished();
  try {
    Request::Kind const kind = group_.from_root(request.kind);
    std::string const text = group_.broadcast(request.text);
    Member* const member = analyses_.find(text);
    if (is_from_host && group_.any(kind != request.kind || text != request.text)) {
      answer = {refused, kind == Request::Kind::add || kind == Request::Kind::remove
                             ? "every rank must add or remove the same analysis"
                             : "every rank must wait for the same thing"};
    } else if (kind == Request::Kind::add) {
      answer = add(text, is_from_host);
    } else if (kind == Request::Kind::nothing) {
      return analyses_.run().publisher.then([give = std::exchange(request, {}).answer] { give({done}); });
    } else if (kind == Request::Kind::alerts) {
      return ask_for_alerts(std::exchange(request, {}));
    } else if (member == nullptr) {
      answer = {unknown, analyses_.directory().describe_unknown(text)};
    } else if (kind == Request::Kind::result) {
      return member->thread.value().ask_for_result(std::exchange(request, {}));
    } else {
      member->removals.push_back(std::exchange(request, {}));
      member->slot.stop = true;
      member->slot.ring_both();
      return added_.save();
    }
  } catch (...) {
    if (request.answer) request.answer({});
    throw;
  }
  request.answer(answer);
}

Request::Answer RequestTask::add(std::string const& text, bool may_read_files) {
  RunContext const& run = analyses_.run();
  std::optional<AnalysisPlan> made;
  Member* leader = nullptr;
  std::optional<std::string> lacking;
  bool const has_repeated_event = group_.any(writer_.has_repeated_event());
  Repeat repeat = writer_.repeat();
  try {
    group_.together([&] {
      made = analyses_.plan(text, may_read_files);
      analyses_.check_label(made->label);
      lacking = check_needs(made->label, made->needs, writer_);
      if (is_torn(run.options, analyses_.needs() + made->needs) && streams_.state().news.weighted_events)
        throw UsageError(kTorn);
      repeat = next_repeat(run.options, analyses_.needs() + made->needs, repeat, has_repeated_event);
      leader = analyses_.connect(*made);
      run.control.check_free_slot();
      if (run.folder != nullptr) run.folder->admit(made->label);
    });
  } catch (SharedFailure const& failure) {
    return {Request::Answer::Kind::refused, failure.what()};
  }
  Member& member = analyses_.enrol(std::move(made.value()), true);
  Analyses::open_rows(member, run.folder, {});
  added_.save();
  run.publisher.publish(NoticeEvent{
      .message =
          fmt::format("{}: added at position {}, as {}", member.label, number(run.control.finished()), text),
      .added = member.label,
      .repeat = repeat != writer_.repeat() ? std::optional(repeat) : std::nullopt});
  writer_.weigh_by(repeat);
  if (lacking) run.publisher.publish(NoticeEvent{*lacking});
  analyses_.make_thread(member, group_.duplicate(), writer_);
  start_together(group_,
                 [&](std::function<bool()> may_run) { member.thread.value().start(std::move(may_run)); });
  if (leader != nullptr) leader->thread.value().ask_for_round();
  return {Request::Answer::Kind::done, member.label, run.control.finished()};
}

// It is answered when all have answered. One that has failed or been removed has no more to give.
void RequestTask::ask_for_alerts(Request request) {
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
  answers->awaited += std::ranges::count_if(analyses_.members(), gives_alerts);
  request.answer = [answers](Request::Answer const& answer) {
    std::lock_guard const lock(answers->mutex);
    if (answer.kind == Request::Answer::Kind::too_late) answers->all = answer;
    if (--answers->awaited == 0) answers->pass_on(answers->all);
  };
  for (Member& member : analyses_.members()) {
    if (gives_alerts(member)) member.thread.value().ask_for_result(request);
  }
  request.answer({Request::Answer::Kind::done});
}

}  // namespace freshet
