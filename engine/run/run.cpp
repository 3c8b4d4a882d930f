#include "engine/run/run.hpp"

#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "base/resident.hpp"
#include "engine/output/json_line.hpp"
#include "engine/run/settings.hpp"
#include "engine/sources/weighing.hpp"
#include "io/steps.hpp"

namespace freshet {
namespace {

// Ranks that share a file must cut it into the same pieces, which grow with the writers.
RunOptions for_ingest(RunOptions options, Needs needs, Group& group) {
  options.writers = group.min(options.writers);
  options.keep_times |= needs.insertions;
  if (!options.order)
    options.order = options.window || options.step || needs.insertions || needs.only_tape ? LineOrder::time
                                                                                          : LineOrder::file;
  return options;
}

// Small numbers are more likely to count days or years than the seconds of a few hours in 1970.
std::string doubt_about_times(RunOptions const& options, Summary const& summary) {
  constexpr double kHour = 3600;
  double const length = options.window.value_or(options.step.value_or(0));
  if (length < kHour || !summary.clock || std::abs(*summary.clock) >= length ||
      summary.counts.expired + summary.counts.ticks > 0 || !options.time_unit.empty() ||
      !options.time_format.empty())
    return {};
  return fmt::format(
      "{}, since the times count as seconds, and end at {}; if they count days or the like, give --time-unit",
      options.window ? "nothing expired" : "no step ended", *summary.clock);
}

}  // namespace

Run::Run(Group& group, RunOptions const& options, Host const& host, Inbox& inbox, Requests& from_host)
    : group_(group),
      checkpoint_(peek_at_checkpoint(group, options)),
      options_(settled(options, checkpoint_)),
      host_(host),
      control_(host.stop, options.max_time, kMostAnalyses),
      analyses_(group, options_, host, control_),
      ingest_options_(for_ingest(options_, analyses_.needs(), group)),
      inputs_(group, ingest_options_, host.pushes ? &inbox : nullptr, analyses_.needs(), checkpoint_),
      stores_({inputs_.directed(), group.rank(), group.size(), 0, options.log_limit,
               options_.drop_isolated == true, Lanes{ingest_options_.writers}}),
      requests_(group, analyses_, added_, writer_, streams_, from_host),
      publisher_(subscribers(), control_),
      writer_(stores_.current(), window_of(options_), ingest_options_.writers),
      streams_(group, ingest_options_, inputs_, publisher_, writer_.threads()),
      checkpoints_(options.checkpoint.empty()
                       ? nullptr
                       : std::make_unique<Checkpoints>(group, ingest_options_, writer_, stores_, streams_,
                                                       control_, publisher_)) {}

Summary Run::go() {
  try {
    return run();
  } catch (std::exception const& failure) {
    tell_of_failure(failure.what());
    throw;
  }
}

// For a report and for the page. The host hears of it by the exception.
void Run::tell_of_failure(std::string const& message) {
  if (http_) http_->note_failure(message);
  if (!folder_ || !is_under_way_) return;
  publisher_.then([&] { folder_->add_last_event(line_of({{"event", "abort"}, {"message", message}})); });
  publisher_.flush();
}

Summary Run::run() {
  try {
    group_.together([&] { open_spool(); });
    if (!options_.http.empty()) {
      group_.together([&] {
        http_.emplace(group_, options_, analyses_.directory(), requests_.from_clients(), stores_, control_,
                      keeper());
      });
    }
    group_.together([&] { announce(); });
    group_.together([&] { loader_.load(inputs_.has_live_stream()); });
  } catch (SharedFailure const&) {
    requests_.close();  // answers those that have come meanwhile
    fail_if_cancelled();
    throw;
  }
  Arrivals arrivals(loader_.position(), options_.rate);
  Ingest ingest(context_, weights_, reclaimer_, requests_, arrivals);
  Costs const costs = stream(ingest, arrivals);
  fail_if_cancelled();

  notify(analyses_.last_notices(context_.clock() != kNoClock));
  Summary summary = summarise(ingest, costs);
  group_.together([&] {
    if (destinations_) destinations_->finish(summary.stopped && checkpoints_);
  });
  if (!summary.doubt.empty()) notify({summary.doubt});
  publisher_.publish(summary);
  is_under_way_ = false;
  fail_if_cancelled();
  if (folder_) folder_->close();
  return summary;
}

void Run::open_spool() {
  if (!group_.is_root() || (!checkpoints_ && options_.alerts.empty())) return;
  bool const resumes = checkpoints_ && checkpoints_->latest();
  keeper_.emplace(options_, host_,
                  resumes ? std::optional(checkpoints_->latest().value().position()) : std::nullopt,
                  control_);
  if (checkpoints_) checkpoints_->wait_for_alerts_of(*keeper_);
}

// Goes back to the checkpoint if there is one, and gives the `start` event.
void Run::announce() {
  std::vector<std::string> notices = added_.bring_back();
  Needs const needs = analyses_.needs();
  // First, so that a refusal leaves --out as it was.
  OwedAlerts owed(context_, host_, stores_, keeper());
  if (checkpoints_)
    checkpoints_->ask_for_memories([this](Instant at) { return analyses_.ask_for_memories(at); });
  loader_.resume(times_wanted(ingest_options_, needs + Needs{.shows_times = host_.keeps_times}),
                 first_repeat(options_, needs, host_.pushes, group_.any(inputs_.have_weights())), owed);
  for (Member const& member : analyses_.members()) {
    if (auto notice = check_needs(member.label, member.needs, writer_)) notices.push_back(std::move(*notice));
  }
  group_.together([&] {
    open_output();
    owed.open_rows(folder_ ? &*folder_ : nullptr);
  });
  if (destinations_) std::ranges::move(destinations_->find_cursors(), std::back_inserter(notices));
  StartEvent start{.options = without_secrets(ingest_options_),
                   .ranks = group_.size(),
                   .directed = inputs_.directed(),
                   .position = loader_.position(),
                   .labels = analyses_.directory().labels(),
                   .directory = std::filesystem::current_path(),
                   .http = http_ ? http_->address() : "",
                   .sources = inputs_.readings(),
                   .has_times = writer_.kept() != KeptTimes::none};
  start.options.analyses = analyses_.texts();
  start.options.repeat = writer_.repeat();
  start.options.skip_bad_lines = inputs_.may_skip_lines();
  if (checkpoints_) start.clock_resets = checkpoints_->clock_resets();
  if (double const least = streams_.rules().file_limits.least; least != WeightLimits::kAny)
    start.least_weight = least;
  publisher_.publish(std::move(start));
  is_under_way_ = true;
  if (keeper_) keeper_->start(loader_.position(), publisher_, folder_ ? &*folder_ : nullptr);
  if (destinations_) destinations_->start();
  notify(inputs_.notices());
  if (checkpoints_) notify(checkpoints_->notices());
  notify(notices);
  if (loader_.follows_crash() && needs.positions && checkpoint_ && checkpoint_->is_migrated &&
      !owed.has_trackers()) {
    notify({"exact alerts go on from position " + std::to_string(number(loader_.position())) +
            "; those that an earlier release had yet to give when it crashed are lost"});
  }
  if (!options_.alerts.empty() && !host_.pushes && options_.http_token_file.empty() &&
      !analyses_.give_alerts())
    notify({"no analysis gives alerts for --alerts; bursts, reach, cycles and degree:above=N do"});
  if (folder_) notify(folder_->notices());
}

void Run::open_output() {
  if (!group_.is_root()) return;
  if (keeper_) destinations_.emplace(options_, keeper_->spool(), control_, publisher_);
  if (keeper_ && http_) http_->recent_alerts().restore(*keeper_);
  if (!options_.out.empty() || !options_.checkpoint.empty()) {
    streams_.rules().rejected = &rejected_.emplace([this] {
      return folder_ ? folder_->claim(RejectedLines::kFileName)
                     : options_.checkpoint + '/' + RejectedLines::kFileName;
    });
  }
  if (options_.out.empty()) return;
  std::vector<std::string> inputs = options_.streams;
  inputs.push_back(options_.graph);
  folder_.emplace(options_.out, analyses_.directory().labels(), analyses_.row_files(), inputs,
                  options_.resume, inputs_.may_skip_lines());
}

void Run::notify(std::vector<std::string> const& notices) {
  for (std::string const& notice : notices) publisher_.publish(NoticeEvent{notice});
}

std::vector<Publisher::Subscriber> Run::subscribers() {
  if (!group_.is_root()) return {};
  auto const lines = std::make_shared<std::string>();
  auto const write = [this, lines] {
    if (keeper_) keeper_->write();
    if (folder_) folder_->add_events(*lines);
    lines->clear();
  };
  auto const record = [this, lines, write](Event const& event) {
    auto const* const alert = std::get_if<AlertEvent>(&event);
    std::size_t const before = lines->size();
    if (http_) http_->note(event);
    if (folder_ || (keeper_ && alert != nullptr)) append_json(event, *lines);
    if (alert == nullptr) {
      if (keeper_) keeper_->hear(event);
      return write();  // before the host hears of it
    }
    auto const fate =
        keeper_ ? keeper_->take(*alert, std::string_view(*lines).substr(before)) : AlertKeeper::Fate{};
    if (!fate.is_for_events_file) lines->resize(before);
    if (http_) http_->recent_alerts().add(*alert, fate.is_recent);
  };
  auto const note_told = [this] {
    if (keeper_) keeper_->note_told();
  };
  return {{record, write}, {host_.listener, host_.after_events}, {nullptr, note_told}};
}

// Starts the analyses, runs ingest, and waits for all threads.
Costs Run::stream(Ingest& ingest, Arrivals const& arrivals) {
  try {
    group_.together([&] {
      added_.save();
      analyses_.start(
          {options_, host_, stores_, control_, publisher_, arrivals, folder_ ? &*folder_ : nullptr}, writer_);
      if (http_) http_->queries().start();
    });
    control_.start();
    group_.together([&] { ingest.run([&] { check_end(); }); });
  } catch (SharedFailure const& failure) {
    control_.abandon(failure.what());
  }
  if (checkpoints_) checkpoints_->abandon();
  requests_.close();
  Costs const costs = analyses_.join();
  if (http_) http_->queries().close();
  return costs;
}

// Throws Error for a stream that has ended, and cannot be what the user meant.
void Run::check_end() const {
  FeedState const& fed = streams_.state();
  if (loader_.has_resumed() || options_.limit == number(fed.position)) return;
  check_where(options_, fed);
  if (fed.position == Position{} && fed.bad_lines > 0 && !options_.skip_bad_lines)
    throw Error("every line of the stream was bad; `freshet inspect` says how it is read");
  if (fed.position > Position{} && fed.clock == kNoClock && (options_.window || options_.step)) {
    throw Error(
        fmt::format("{} goes by the changes' times, and none had one; name their column with --columns, or "
                    "give them with what is pushed",
                    options_.window ? "--window" : "--step"));
  }
}

void Run::fail_if_cancelled() {
  publisher_.flush();
  group_.together([&] {
    if (!control_.reason().empty()) throw Error(control_.reason());
  });
}

Summary Run::summarise(Ingest const& ingest, Costs const& costs) {
  using Count = Spread<std::uint64_t>;
  Summary summary{.position = control_.finished(),
                  .stopped = ingest.has_stopped_early(),
                  .counts = group_.sum(writer_.counts()),
                  .bad_lines = streams_.state().bad_lines,
                  .vertices = group_.sum(Count::of(GraphTotals::of(writer_).vertices)),
                  .edges = group_.sum(Count::of(writer_.edges())),
                  .ghosts = group_.sum(Count::of(writer_.cover().ghosts)),
                  .load_seconds = loader_.seconds(),
                  .failed_analyses = costs.failures,
                  .clock = if_set(context_.clock()),
                  .run_seconds = control_.now()};
  summary.doubt = doubt_about_times(options_, summary);
  ingest.meter().summarise(summary);
  std::uint64_t const messages = group_.messages_sent();
  summary.sent_bytes = group_.sum(Count::of(group_.bytes_sent() + costs.bytes_sent));
  summary.sent_messages = group_.sum(Count::of(messages + costs.messages_sent));
  summary.peak_bytes = group_.sum(Count::of(peak_resident_bytes()));
  summary.sweep_seconds = group_.sum(Spread<double>::of(costs.compute_seconds - costs.halo_seconds));
  summary.halo_seconds = group_.sum(Spread<double>::of(costs.halo_seconds));
  return summary;
}

}  // namespace freshet
