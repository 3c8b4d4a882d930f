#include "engine/ingest/ingest.hpp"

#include <fmt/format.h>

#include "base/resident.hpp"
#include "engine/checkpoints/recovery.hpp"
#include "engine/ingest/weighing.hpp"

namespace freshet {
namespace {

constexpr double kReportEvery = 0.1;
constexpr double kLongestPause = 0.05;  // between looks at whether the run goes on
// A silent source leaves as much time for chores as so many changes would.
constexpr std::uint64_t kChangesInSilence = 4096;
constexpr double kFading = 0.75;
constexpr double kBetweenNotices = 600;  // seconds, of ingest waiting

}  // namespace

Ingest::Ingest(Group& group, RunOptions const& options, Inputs& inputs, Generations& stores, Control& control,
               Publisher& publisher, Attendant& attendant)
    : group_(group),
      options_(options),
      control_(control),
      publisher_(publisher),
      attendant_(attendant),
      writer_(stores.current(), options.window, options.writers),
      reclaimer_(group, writer_, stores),
      streams_(group, options, inputs, publisher, writer_.threads()),
      keeps_journal_(options.journal == true && inputs.has_live_stream()) {
  if (!options.checkpoint.empty()) checkpoints_.emplace(group, options, writer_, stores, control, publisher);
}

void Ingest::resume(KeptTimes wanted, Repeat repeat) {
  has_resumed_ = checkpoints_ && checkpoints_->latest();
  writer_.keep(has_resumed_ ? checkpoints_->latest().value().kept : wanted);
  if (writer_.kept() != KeptTimes::none) streams_.deliver_times();
  if (!has_resumed_) {
    writer_.weigh_by(repeat);
    streams_.limit_files({limits_for(attendant_.needs(), repeat).least, adds_up(repeat)});
    return follow_needs();
  }
  Stopwatch const watch;
  Manifest const& manifest = checkpoints_.value().latest().value();
  try {
    repeat = next_repeat(options_, attendant_.needs(), manifest.repeat, manifest.has_repeated_event);
  } catch (Error const& error) {
    refuse_checkpoint(options_, error.what());
  }
  writer_.weigh_by(manifest.repeat);
  // Lines that were skipped must be skipped again, and those that were taken be taken.
  double const least =
      manifest.streams.back().bad_lines > 0 ? kNoTime : limits_for(attendant_.needs(), repeat).least;
  streams_.limit_files({std::min(manifest.least_weight, least), adds_up(repeat)});
  follow_needs();
  streams_.catch_up(manifest);
  double const heavy = checkpoints_->restore(streams_.clock_at(manifest.position()));
  streams_.take_over(manifest.weighted, heavy);
  writer_.weigh_by(repeat);
  applied_ = finished_ = manifest.position();
  recover(*checkpoints_);
  if (checkpoints_->reset_clock(finished_, clock())) streams_.unset_clock();
  load_seconds_ = watch.seconds();
}

// Each piece is one batch, which nobody sees.
void Ingest::recover(Checkpoints& checkpoints) {
  Position const saved = finished_;
  Recovery journal(group_, options_.checkpoint, saved);
  auto const stage = [&](ChangeBlock const& block, Position base) { writer_.stage(block, base); };
  streams_.recover(journal, saved, stage, [&] {
    applied_ = streams_.state().position;
    writer_.begin(applied_);
    writer_.apply_until(applied_);
    writer_.finish(streams_.clock_at(applied_));
    reclaimer_.consider(group_.sum(GraphTotals::of(writer_)), attendant_.vertices_named());
    reclaimer_.step(applied_ - std::exchange(finished_, applied_), attendant_);
  });
  has_recovered_ = finished_ > saved;
  if (journal.dropped_bytes() == 0) return;
  checkpoints.add_notice(fmt::format(
      "the journal is whole up to position {}; a crash has torn the {} bytes after that, which are dropped",
      number(finished_), journal.dropped_bytes()));
}

void Ingest::load() {
  Stopwatch const watch;
  if (!checkpoints_ || !checkpoints_->latest()) {
    streams_.read_graph([&](ChangeBlock const& block, Position /*base*/) {
      if (control_.cancelled()) throw Error("the run was cancelled");
      writer_.load(block);
    });
    writer_.finish_loading(Position{}, streams_.state().clock);
  }
  check_events();
  look_for_weights();
  if (checkpoints_) checkpoints_->start_journal(place(), keeps_journal_);
  journalled_ = finished_;
  totals_ = GraphTotals::of(writer_);
  control_.set_finished(finished_, true);
  if (streams_.is_over()) control_.set_end(finished_);
  load_seconds_ = group_.max(load_seconds_ + watch.seconds());
}

void Ingest::stream(Arrivals& arrivals) {
  arrivals_ = &arrivals;
  keep_in_step();
  for (agree(); order_ < Order::stop && !streams_.is_over(); agree()) {
    Feed& feed = streams_.current();
    if (feed.is_live() || feed.is_failing()) finish_batch();
    if (feed.is_failing() && checkpoints_)
      checkpoints_->save_at_end(place());  // so that the user can mend the line, and resume
    read_piece(feed);
    apply_piece(feed);
  }
  if (order_ != Order::cancel) wind_up();
  if (order_ == Order::cancel) control_.cancel();
}

void Ingest::read_piece(Feed& feed) {
  double const asked = control_.now();
  follow_needs();
  lead_.set_live(feed.is_live());
  feed.fetch();
  double const fetched = control_.now();
  rises_are_staged_ = false;
  Position const read = streams_.state().position;
  if (feed.is_live()) read > applied_ ? pauses_.excuse(fetched - asked) : pauses_.idle(fetched);
  check_events();
  if (checkpoints_ && keeps_journal_ && feed.is_live() && read > applied_) write_journal(feed, *checkpoints_);
  feed.deliver([&](ChangeBlock const& block, Position base) {
    Stopwatch const watch;
    writer_.stage(block, base);
    batch_seconds_ += watch.seconds();
  });
  look_for_weights();
  if (streams_.is_over()) check_end(), control_.set_end(read);
  // The last batch before a silence.
  if (applied_ == read && fetched - latest_.time >= kReportEvery && !publisher_.is_full()) report();
  if (applied_ == read) return;
  double const read_at = feed.is_live() ? fetched : asked;
  arrivals_->record(applied_ + 1, read_at);
  if (!first_read_) first_read_ = read_at;
}

// Files get a record only when live changes follow them. Until then a resume reads them again, and so gives
// their alerts and steps.
void Ingest::write_journal(Feed& feed, Checkpoints& checkpoints) {
  std::uint64_t const stream = streams_.current_index();
  if (journalled_ < feed.base())
    checkpoints.record({stream, journalled_, feed.bookmark_at(feed.base())}, nullptr);
  journalled_ = streams_.state().position;
  checkpoints.record({stream, feed.base(), feed.bookmark_at(journalled_)}, &feed.unsent());
}

// A stream that has ended, and cannot be what the user meant.
void Ingest::check_end() const {
  FeedState const& fed = streams_.state();
  if (has_resumed_ || Position{options_.limit.value_or(number(kEndless))} == fed.position) return;
  if (fed.position == Position{} && fed.bad_lines > 0 && !options_.skip_bad_lines)
    throw Error("every line of the stream was bad; `freshet inspect` says how it is read");
  if (fed.position > Position{} && fed.clock == kNoClock && (options_.window || options_.step)) {
    throw Error(
        fmt::format("{} goes by the changes' times, and none had one; name their column with --columns, or "
                    "give them with what is pushed",
                    options_.window ? "--window" : "--step"));
  }
}

void Ingest::follow_needs() {
  Needs const needs = attendant_.needs();
  streams_.follow_needs(limits_for(needs, writer_.repeat()),
                        needs.amounts || needs.lengths || writer_.repeat() == Repeat::events);
}

// Before the changes that have been read are kept anywhere.
void Ingest::check_events() {
  WeightNews const news = streams_.state().news;
  if (news.weighted_events) attendant_.hear_of_weighted_events();
  if (!news.events || !is_torn(options_, attendant_.needs())) return;
  if (news.weighted_events) throw Error(kTorn);
  if (std::exchange(told_of_counts_, true)) return;
  publisher_.publish(
      NoticeEvent{"every edge weighs 1, since sssp takes weights as lengths; with --repeat sum an "
                  "edge weighs as many rows as it has, for all analyses"});
}

// Before the changes that have been read are applied. No rank applies a weight until all have told their
// analyses.
void Ingest::look_for_weights() {
  WeightNews const news = streams_.state().news;
  if (has_weights_ || !(news.weights || writer_.repeat() == Repeat::sum ||
                        (writer_.repeat() == Repeat::events && news.events)))
    return;
  has_weights_ = true;
  if (attendant_.awaits_weights()) finish_batch();
  writer_.expect_weights();
  attendant_.start_weighing(writer_);
  group_.any(false);
}

// Between two batches. Since all ranks know the same of the trackers, they wait together, and need no message
// unless they may have to.
void Ingest::wait_for_trackers() {
  if (lead_.has_room(finished_, followed_)) return;
  double const start = control_.now();
  for (bool has_asked = false; order_ < Order::stop && !lead_.has_room(finished_, followed_);
       has_asked = true) {
    if (has_asked && lead_.is_at_limit(finished_, followed_) &&
        control_.now() >= told_of_waiting_.value_or(-kNoTime) + kBetweenNotices) {
      told_of_waiting_ = control_.now();
      publisher_.offer(
          NoticeEvent{fmt::format("at position {}, ingest waits for an analysis that is {} changes behind "
                                  "(--log-limit), so that no alert is lost; with --when-behind skip it would "
                                  "go on",
                                  number(finished_), options_.log_limit)});
    }
    control_.hurry(finished_);
    if (has_asked)
      control_.wait_for_trackers([&] { return lead_.has_room(finished_, control_.followed()); },
                                 kLongestPause);
    agree();
  }
  double const worked = start - std::exchange(last_waited_, control_.now());
  excess_waiting_ = kFading * excess_waiting_ + (last_waited_ - start) - worked;
}

// A run that stops leaves the rest of a file's piece. What came live cannot be read again, so it goes in.
void Ingest::apply_piece(Feed const& feed) {
  bool const live = feed.is_live();
  Position const read = streams_.state().position;
  while (applied_ < read) {
    if (applied_ == finished_) wait_for_trackers();
    Position const due = options_.rate ? wait_until_due() : kEndless;
    if (order_ == Order::cancel || (order_ == Order::stop && !live)) return;
    Position const full = finished_ + std::min(options_.batch, kEndless - finished_);
    Position const step = feed.next_step(applied_);
    apply_until(std::min({full, due, read, step}));
    if (applied_ == full || applied_ == step || live || options_.rate) finish_batch(applied_ == step);
  }
}

void Ingest::apply_until(Position end) {
  double const start = control_.now();
  double now = start;
  if (writer_.needs_rises() && !std::exchange(rises_are_staged_, true)) writer_.stage_rises(streams_.rises());
  writer_.begin(end);
  while (applied_ < end) {
    if (checkpoints_) checkpoints_->keep_pace();
    applied_ = std::min(end, applied_ + Snapshot::kChangesUnchecked * writer_.store().options.lanes.count);
    writer_.apply_until(applied_);
    now = control_.now();
    pauses_.progress(now);
  }
  batch_seconds_ += now - start;
}

// The last position that is due on every rank, once there is a new one.
Position Ingest::wait_until_due() {
  while (order_ < Order::stop) {
    if (double const early = arrivals_->due(applied_ + 1) - control_.now(); early > 0) {
      control_.pause(std::min(early, kLongestPause));
      pauses_.idle(control_.now());
    }
    if (Position const due = agree(arrivals_->due_by(control_.now())); due > applied_) return due;
  }
  return kEndless;
}

void Ingest::finish_batch(bool ends_step) {
  if (applied_ == finished_) return;
  double const clock = streams_.clock_at(applied_);
  double const before = control_.now();
  writer_.finish(clock);
  bool const wants_rounds = !options_.step || ends_step;
  control_.set_finished(applied_, wants_rounds);
  if (lead_.calls_for_hurry(applied_, control_.hurried())) control_.hurry(applied_);
  double const now = options_.window ? control_.now() : before;
  batch_seconds_ += now - before;
  apply_seconds_ += batch_seconds_;
  longest_batch_seconds_ = std::max(longest_batch_seconds_, std::exchange(batch_seconds_, 0));

  double const lag = std::max(0.0, now - arrivals_->due(finished_ + 1));
  longest_lag_ = std::max(longest_lag_, lag);
  latest_ = {now, applied_, lag, if_set(clock), std::max(latest_.longest_lag, lag), latest_.bytes};
  if ((options_.trace || now - reported_.time >= kReportEvery) && !publisher_.is_full()) report();
  do_chores(applied_ - std::exchange(finished_, applied_));
  if (wants_rounds) keep_in_step();
}

// Of the latest batch, once.
void Ingest::report() {
  if (latest_.position == reported_.position) return;
  publisher_.publish(reported_ = latest_);
  latest_.longest_lag = 0;
}

// Between two batches, after so many changes.
void Ingest::do_chores(std::uint64_t changes) {
  if (!winding_up_) {
    if (reclaimer_.step(changes, attendant_)) control_.hurry(finished_);
    if (std::exchange(save_is_due_, false)) checkpoints_.value().start_save(place());
    if (std::exchange(has_business_, false)) attendant_.attend(writer_, backlog());
  }
  totals_ = GraphTotals::of(writer_);
}

Backlog Ingest::backlog() const {
  if (!streams_.is_live()) return Backlog::file;
  return finished_ < streams_.state().position ? Backlog::live_changes : Backlog::none;
}

void Ingest::keep_in_step() {
  while ((options_.sync || options_.step) && order_ < Order::stop && !analyses_reach(finished_)) {
  }
}

// With a checkpoint to go on from, a run that is told to stop gives up its final results.
void Ingest::wind_up() {
  winding_up_ = true;
  attendant_.close();
  stopped_ = applied_ < streams_.state().position || !streams_.is_over();
  bool const suspends = stopped_ && checkpoints_;
  if (!suspends) control_.set_end(applied_);
  finish_batch();
  report();
  if (suspends) {
    agree();  // every rank has finished that batch
    control_.suspend();
  }
  if (checkpoints_) checkpoints_->save_at_end(place());
  while (order_ < Order::cancel && !analyses_reach(kEndless)) {
    if (order_ == Order::stop && checkpoints_ && !std::exchange(stopped_, true)) control_.suspend();
  }
}

// The ranks share their orders, their chores and their totals. Returns the least of their proposals.
Position Ingest::agree(Position proposal) {
  struct Vote {
    Order order;
    Checkpoints::State save;
    bool has_business;
    Position proposal;
    GraphTotals totals;
    Followed followed;
    bool is_held_up;
  };
  auto const merge = [](Vote const& a, Vote const& b) {
    return Vote{std::max(a.order, b.order),
                {a.save.is_due || b.save.is_due, a.save.is_under_way || b.save.is_under_way},
                a.has_business || b.has_business,
                std::min(a.proposal, b.proposal),
                a.totals + b.totals,
                a.followed + b.followed,
                a.is_held_up || b.is_held_up};
  };
  if (double const now = control_.now(); now >= memory_is_due_) {
    resident_bytes_ = resident_bytes();
    memory_is_due_ = now + kReportEvery;
  }
  totals_.resident_bytes = resident_bytes_;
  Order const mine = control_.cancelled()         ? Order::cancel
                     : control_.is_told_to_stop() ? Order::stop
                                                  : Order::go_on;
  Vote const all = group_.reduce(
      Vote{std::max(order_, mine), checkpoints_ ? checkpoints_->poll() : Checkpoints::State{},
           attendant_.has_business(), proposal, totals_, control_.followed(), excess_waiting_ > 0},
      merge);
  order_ = all.order;
  followed_ = all.followed;
  lead_.set_held_up(all.is_held_up);
  save_is_due_ = order_ == Order::go_on && all.save.is_due && !all.save.is_under_way;
  has_business_ = order_ == Order::go_on && all.has_business;
  look_at(all.totals);
  if (applied_ == finished_)
    do_chores(std::exchange(agreed_at_, finished_) == finished_ ? kChangesInSilence : 0);
  return all.proposal;
}

void Ingest::look_at(GraphTotals const& all) {
  latest_.bytes = all.resident_bytes;
  if (!options_.http.empty())
    control_.totals.offer({all, finished_, streams_.state().bad_lines, latest_.lag, clock()});
  reclaimer_.consider(all, attendant_.vertices_named());
  if (auto const notice = streams_.state().news.weights || writer_.repeat() == Repeat::sum
                              ? attendant_.hear_of_weights()
                              : std::nullopt)
    publisher_.publish(NoticeEvent{*notice});
  if (all.has_replaced_weight && !options_.repeat && attendant_.needs().weights &&
      !std::exchange(told_of_repeats_, true))
    publisher_.publish(
        NoticeEvent{"some edges come again with another weight, and the last one counts; --repeat last, sum, "
                    "min or max says which should"});
}

// Waits a moment at most. Returns whether every analysis has a round at `position`, or has ended.
bool Ingest::analyses_reach(Position position) {
  return agree(control_.wait_for_analyses(position, kLongestPause) ? kEndless : Position{}) == kEndless;
}

Checkpoints::Place Ingest::place() {
  return {streams_.graph_bookmark(), streams_.bookmarks_at(finished_), least_weight_in_files()};
}

// Small numbers are more likely to count days or years than the seconds of a few hours in 1970.
std::string Ingest::doubt_about_times(Counts const& counts) const {
  constexpr double kHour = 3600;
  double const length = options_.window.value_or(options_.step.value_or(0));
  if (length < kHour || clock() == kNoClock || std::abs(clock()) >= length ||
      counts.expired + counts.ticks > 0 || !options_.time_unit.empty() || !options_.time_format.empty())
    return {};
  return fmt::format(
      "{}, since the times count as seconds, and end at {}; if they count days or the like, give --time-unit",
      options_.window ? "nothing expired" : "no step ended", clock());
}

void Ingest::summarise(Summary& summary) {
  using Count = Spread<std::uint64_t>;
  FeedState const& fed = streams_.state();
  summary.position = finished_;
  summary.clock = if_set(clock());
  summary.stopped = stopped_;
  summary.counts = group_.sum(writer_.counts());
  summary.bad_lines = fed.bad_lines;
  summary.doubt = doubt_about_times(summary.counts);
  summary.vertices = group_.sum(Count::of(GraphTotals::of(writer_).vertices));
  summary.ghosts = group_.sum(Count::of(writer_.cover().ghosts));
  summary.edges = group_.sum(Count::of(writer_.edges()));
  summary.longest_pause = group_.max(pauses_.longest());
  summary.longest_lag = group_.max(longest_lag_);
  summary.load_seconds = load_seconds_;
  summary.ingest_seconds = group_.max(first_read_ ? std::max(0.0, latest_.time - *first_read_) : 0);
  summary.longest_batch_seconds = group_.max(longest_batch_seconds_);
  summary.parse_seconds = group_.sum(Spread<double>::of(fed.parse_seconds));
  summary.route_seconds = group_.sum(Spread<double>::of(fed.route_seconds));
  summary.apply_seconds = group_.sum(Spread<double>::of(apply_seconds_));
}

}  // namespace freshet
