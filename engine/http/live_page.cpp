#include "engine/http/live_page.hpp"

#include <nlohmann/json.hpp>

#include "report/json.hpp"
#include "report/notices.hpp"
#include "report/page.hpp"
#include "report/timeline.hpp"

namespace freshet {
namespace {

constexpr std::size_t kMostAwaitingEnd = 64;
// Of all sets together. A page asks /open for any others, until the run has ended.
constexpr std::uint64_t kMembersInNews = 500;
constexpr std::uint64_t kMembersAtEnd = 20'000;
constexpr std::uint64_t kLeastMembers = 40;  // of each

HttpReply as_reply(std::string json) { return {HttpReply::kOk, "application/json", std::move(json)}; }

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
  struct Run {
    std::int64_t began = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    report::Notices notices;
    nlohmann::json start;
    nlohmann::json summary;
    nlohmann::json failure;
    std::map<std::string, nlohmann::json> first_results;  // by label, under --brief
    bool has_ended = false;
  };

  Run run;
  report::Timeline timeline;
  Position started_at{};  // alerts up to there are of the run before
  bool is_brief = false;
};

LivePage::LivePage(Control const& control, RunStatus const& status, RecentAlerts const& alerts,
                   OpenSets const& sets)
    : control_(control), status_(status), alerts_(alerts), sets_(sets), kept_(std::make_unique<Kept>()) {}

LivePage::~LivePage() = default;

HttpReply LivePage::page() { return {HttpReply::kOk, "text/html; charset=utf-8", report::page_of("")}; }

void LivePage::note(Event const& event) {
  std::lock_guard const lock(mutex_);
  report::Timeline& timeline = kept_->timeline;
  Kept::Run& run = kept_->run;
  auto const fields = [&] { return nlohmann::json::parse(to_json(event)); };
  if (auto const* const alert = std::get_if<AlertEvent>(&event)) {
    if (!alert->initial && alert->position > kept_->started_at)
      timeline.add_alert(alert->analysis, alert->latency);
  } else if (auto const* const result = std::get_if<ResultEvent>(&event)) {
    timeline.add_round(result->analysis, times_of(*result));
    if (kept_->is_brief && result->round == 0)
      run.first_results[result->analysis] = report::shortened(fields());
  } else if (auto const* const batch = std::get_if<IngestEvent>(&event)) {
    timeline.add_batch(
        {batch->time, number(batch->position), batch->lag, batch->longest_lag, batch->clock, batch->bytes});
  } else if (auto const* const checkpoint = std::get_if<CheckpointEvent>(&event)) {
    timeline.add_checkpoint(checkpoint->time, checkpoint->seconds);
  } else if (auto const* const trouble = std::get_if<TroubleEvent>(&event)) {
    if (trouble->kind == TroubleEvent::Kind::restart) timeline.add_restart(trouble->analysis);
    if (trouble->missed) run.notices.add(trouble->analysis + " " + trouble->message);
  } else if (auto const* const notice = std::get_if<NoticeEvent>(&event)) {
    run.notices.add(notice->message);
    if (!notice->added.empty()) timeline.admit(notice->added);
    timeline.forget(notice->removed);
    run.first_results.erase(notice->removed);
  } else if (auto const* const start = std::get_if<StartEvent>(&event)) {
    timeline.start(number(start->position), start->labels);
    run.start = fields();
    kept_->is_brief = start->options.brief;
    kept_->started_at = start->position;
  } else {
    run.summary = fields();
  }
}

void LivePage::note_failure(std::string const& message) {
  std::lock_guard const lock(mutex_);
  kept_->run.failure = message;
}

HttpReply LivePage::news(Reader reader) const {
  using Json = nlohmann::json;
  std::unique_lock lock(mutex_);
  Kept::Run const run = kept_->run;
  lock.unlock();
  Json status = status_.describe(report::kMostListed);
  for (auto const& [label, first] : run.first_results) {
    if (status["analyses"].contains(label)) report::add_keys(status["analyses"][label], first);
  }
  Json open = Json::object();
  OpenSets::ByLabel const sets = sets_.ready();
  for (auto const& [label, set] : sets)
    open[label] =
        set->list({std::max(kLeastMembers, (run.has_ended ? kMembersAtEnd : kMembersInNews) / sets.size())});
  std::string news = report::as_text({{"began", run.began},
                                      {"start", run.start},
                                      {"summary", run.summary},
                                      {"failure", run.failure},
                                      {"ended", run.has_ended},
                                      {"notices", run.notices.latest},
                                      {"notice_count", run.notices.count},
                                      {"status", std::move(status)},
                                      {"open", std::move(open)}});
  if (std::cmp_not_equal(reader.began, run.began)) reader = {.count = Spool::kRecent};
  return as_reply(report::joined(std::move(news), "recent", alerts_.news(reader.after, reader.count)));
}

HttpReply LivePage::timeline() const {
  std::unique_lock lock(mutex_);
  report::Timeline timeline = kept_->timeline;
  lock.unlock();
  if (control_.has_started()) timeline.go_on(control_.now(), 0);
  return as_reply(report::as_text(std::move(timeline).describe()));
}

HttpReply LivePage::last_news() const {
  return as_reply(report::joined(news({}).body, "timeline", timeline().body));
}

void LivePage::await_end(Respond respond) {
  std::unique_lock lock(mutex_);
  waiting_.push_back(std::move(respond));
  if (!kept_->run.has_ended && waiting_.size() <= kMostAwaitingEnd) return;
  Respond const oldest = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  oldest(last_news());
}

void LivePage::end() {
  std::unique_lock lock(mutex_);
  kept_->run.has_ended = true;
  std::deque<Respond> const waiting = std::exchange(waiting_, {});
  lock.unlock();
  if (waiting.empty()) return;
  HttpReply const reply = last_news();
  for (Respond const& respond : waiting) respond(reply);
}

}  // namespace freshet
