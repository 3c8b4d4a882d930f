#include "engine/http/live_page.hpp"

#include <nlohmann/json.hpp>

#include "report/notices.hpp"
#include "report/page.hpp"
#include "report/timeline.hpp"

namespace freshet {
namespace {

constexpr std::size_t kMostAwaitingEnd = 64;
constexpr std::uint64_t kAlertsAtEnd = 1000;

report::RoundTimes times_of(ResultEvent const& result) {
  report::RoundTimes times{result.round, number(result.first), number(result.last), name_of(result.mode),
                           result.final, result.start,         result.seconds,      result.clock};
  for (auto const& [key, fact] : result.facts) {
    if (auto const* const count = std::get_if<std::int64_t>(&fact); count != nullptr && key == "iterations")
      times.iterations = *count;
  }
  return times;
}

}  // namespace

struct LivePage::Kept {
  report::Timeline timeline;
  report::Notices notices;
  std::string start = "null";
  std::string summary = "null";
  Position started_at{};  // alerts up to there are of the run before
  bool has_ended = false;
};

LivePage::LivePage(Control const& control, RunStatus const& status, RecentAlerts const& alerts)
    : control_(control), status_(status), alerts_(alerts), kept_(std::make_unique<Kept>()) {}

LivePage::~LivePage() = default;

HttpReply LivePage::page() { return {HttpReply::kOk, "text/html; charset=utf-8", report::page_of("")}; }

void LivePage::note(Event const& event) {
  std::lock_guard const lock(mutex_);
  report::Timeline& timeline = kept_->timeline;
  if (auto const* const alert = std::get_if<AlertEvent>(&event)) {
    if (!alert->initial && alert->position > kept_->started_at)
      timeline.add_alert(alert->analysis, alert->latency);
  } else if (auto const* const result = std::get_if<ResultEvent>(&event)) {
    timeline.add_round(result->analysis, times_of(*result));
  } else if (auto const* const batch = std::get_if<IngestEvent>(&event)) {
    timeline.add_batch(
        {batch->time, number(batch->position), batch->lag, batch->longest_lag, batch->clock, batch->bytes});
  } else if (auto const* const checkpoint = std::get_if<CheckpointEvent>(&event)) {
    timeline.add_checkpoint(checkpoint->time, checkpoint->seconds);
  } else if (auto const* const trouble = std::get_if<TroubleEvent>(&event)) {
    if (trouble->kind == TroubleEvent::Kind::restart) timeline.add_restart(trouble->analysis);
    if (trouble->missed) kept_->notices.add(trouble->analysis + " " + trouble->message);
  } else if (auto const* const notice = std::get_if<NoticeEvent>(&event)) {
    kept_->notices.add(notice->message);
    if (!notice->added.empty()) timeline.admit(notice->added);
    timeline.forget(notice->removed);
  } else if (auto const* const start = std::get_if<StartEvent>(&event)) {
    timeline.start(number(start->position), start->labels);
    kept_->start = to_json(event);
    kept_->started_at = start->position;
  } else {
    kept_->summary = to_json(event);
  }
}

HttpReply LivePage::timeline() const {
  using Json = nlohmann::json;
  std::unique_lock lock(mutex_);
  Kept kept = *kept_;
  lock.unlock();
  if (control_.has_started()) kept.timeline.go_on(control_.now(), 0);
  Json run = std::move(kept.timeline).describe();
  run.update({{"start", Json::parse(kept.start)},
              {"summary", Json::parse(kept.summary)},
              {"ended", kept.has_ended},
              {"notices", kept.notices.latest},
              {"notice_count", kept.notices.count},
              {"status", Json::parse(status_.status().body)}});
  if (kept.has_ended)
    run["last_alerts"] = Json::parse(alerts_.list(std::nullopt, std::nullopt, kAlertsAtEnd).body);
  return {HttpReply::kOk, "application/json", run.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

void LivePage::await_end(Respond respond) {
  std::unique_lock lock(mutex_);
  waiting_.push_back(std::move(respond));
  if (!kept_->has_ended && waiting_.size() <= kMostAwaitingEnd) return;
  Respond const oldest = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  oldest(timeline());
}

void LivePage::end() {
  std::unique_lock lock(mutex_);
  kept_->has_ended = true;
  std::deque<Respond> const waiting = std::exchange(waiting_, {});
  lock.unlock();
  if (waiting.empty()) return;
  HttpReply const reply = timeline();
  for (Respond const& respond : waiting) respond(reply);
}

}  // namespace freshet
