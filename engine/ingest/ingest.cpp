#include "engine/ingest/ingest.hpp"

namespace freshet {
namespace {

constexpr double kReportEvery = 0.1;
constexpr double kLongestPause = 0.05;  // between looks at whether the run goes on

}  // namespace

Ingest::Ingest(Group& group, RunOptions const& options, Inputs& inputs, Store& store, Control& control,
               Publisher& publisher)
    : group_(group),
      options_(options),
      store_(store),
      control_(control),
      publisher_(publisher),
      writer_(store, options.window),
      streams_(group, options, inputs, publisher) {
  if (!options.checkpoint.empty()) checkpoints_.emplace(group, options, store);
}

bool Ingest::resume() {
  if (!checkpoints_ || !checkpoints_->latest()) return false;
  Stopwatch const watch;
  streams_.catch_up(checkpoints_->latest().value());
  if (checkpoints_->restore(writer_)) streams_.unset_clock();
  loaded(watch);
  return true;
}

void Ingest::load() {
  Stopwatch const watch;
  streams_.read_graph([&](ChangeBlock const& block, Position /*base*/) { writer_.load(block); });
  writer_.finish_loading(Position{}, streams_.state().clock);
  loaded(watch);
}

void Ingest::loaded(Stopwatch const& watch) {
  applied_ = finished_ = store_.progress.finished();
  totals_ = GraphTotals::of(writer_, store_);
  if (streams_.is_over()) control_.set_end(finished_);
  load_seconds_ = group_.max(watch.seconds());
}

void Ingest::stream(Arrivals& arrivals) {
  arrivals_ = &arrivals;
  keep_in_step();
  for (agree(); order_ < Order::stop && !streams_.is_over(); agree()) {
    Feed& feed = streams_.current();
    if (feed.is_live() || feed.is_failing()) finish_batch();
    if (feed.is_failing()) save();  // so that the user can mend the line, and resume
    read_piece(feed);
    apply_piece(feed.is_live());
  }
  if (order_ != Order::cancel) wind_up();
  if (order_ == Order::cancel) control_.cancel();
}

void Ingest::read_piece(Feed& feed) {
  double const asked = control_.now();
  feed.next([&](ChangeBlock const& block, Position base) {
    Stopwatch const watch;
    writer_.stage(block, base);
    batch_seconds_ += watch.seconds();
  });
  if (streams_.is_over()) control_.set_end(streams_.state().position);
  if (applied_ == streams_.state().position) return;
  double const read_at = feed.is_live() ? control_.now() : asked;
  arrivals_->record(applied_ + 1, read_at);
  if (!first_read_) first_read_ = read_at;
}

// A run that stops leaves the rest of a file's piece. What came live cannot be read again, so it goes in.
void Ingest::apply_piece(bool live) {
  Position const read = streams_.state().position;
  while (applied_ < read) {
    Position const due = options_.rate ? wait_until_due() : kEndless;
    if (order_ == Order::cancel || (order_ == Order::stop && !live)) return;
    Position const full = finished_ + std::min(options_.batch, kEndless - finished_);
    applied_ = std::min({full, due, read});
    Stopwatch const watch;
    writer_.begin(applied_);
    writer_.apply_until(applied_);
    batch_seconds_ += watch.seconds();
    if (applied_ == full || live || options_.rate) finish_batch();
  }
}

// The last position that is due on every rank, once there is a new one.
Position Ingest::wait_until_due() {
  while (order_ < Order::stop) {
    double const early = arrivals_->due(applied_ + 1) - control_.now();
    if (early > 0) control_.pause(std::min(early, kLongestPause));
    if (Position const due = agree(arrivals_->due_by(control_.now())); due > applied_) return due;
  }
  return kEndless;
}

void Ingest::finish_batch() {
  if (applied_ == finished_) return;
  double const clock = options_.window ? streams_.clock_at(applied_) : kNoClock;
  double const before = control_.now();
  writer_.finish(clock);
  control_.wake_analyses();
  double const now = options_.window ? control_.now() : before;
  batch_seconds_ += now - before;
  apply_seconds_ += batch_seconds_;
  longest_batch_seconds_ = std::max(longest_batch_seconds_, std::exchange(batch_seconds_, 0));

  latest_ = {now, applied_, std::max(0.0, now - arrivals_->due(finished_ + 1))};
  if (options_.trace || now - reported_.time >= kReportEvery) publisher_.publish(reported_ = latest_);
  finished_ = applied_;
  if (!options_.http.empty()) totals_ = GraphTotals::of(writer_, store_);
  if (order_ == Order::save) save();
  keep_in_step();
}

void Ingest::keep_in_step() {
  while (options_.sync && order_ < Order::stop && !analyses_reach(finished_)) {
  }
}

// With a checkpoint to go on from, a run that is told to stop gives up its final results.
void Ingest::wind_up() {
  stopped_ = applied_ < streams_.state().position || !streams_.is_over();
  bool const suspends = stopped_ && checkpoints_;
  suspends ? control_.cancel() : control_.set_end(applied_);
  finish_batch();
  if (latest_.position != reported_.position) publisher_.publish(latest_);
  save();
  while (!suspends && order_ < Order::cancel && !analyses_reach(kEndless)) {
    if (order_ != Order::stop || !checkpoints_) continue;
    stopped_ = true;
    order_ = Order::cancel;
  }
}

// The ranks share their orders and their totals. Returns the least of their proposals.
Position Ingest::agree(Position proposal) {
  struct Vote {
    Order order;
    Position proposal;
    GraphTotals totals;
  };
  Order const mine = control_.cancelled()                     ? Order::cancel
                     : control_.is_told_to_stop()             ? Order::stop
                     : checkpoints_ && checkpoints_->is_due() ? Order::save
                                                              : Order::go_on;
  Vote const all =
      group_.reduce(Vote{std::max(order_, mine), proposal, totals_}, [](Vote const& a, Vote const& b) {
        return Vote{std::max(a.order, b.order), std::min(a.proposal, b.proposal), a.totals + b.totals};
      });
  order_ = all.order;
  if (!options_.http.empty())
    control_.totals.offer({all.totals, finished_, streams_.state().bad_lines, latest_.lag});
  if (order_ == Order::save && applied_ == finished_) save();
  return all.proposal;
}

// Waits a moment at most. Returns whether every analysis has a round at `position`, or has ended.
bool Ingest::analyses_reach(Position position) {
  return agree(control_.wait_for_analyses(position, kLongestPause) ? kEndless : Position{}) == kEndless;
}

void Ingest::save() {
  if (order_ == Order::save) order_ = Order::go_on;
  if (!checkpoints_) return;
  Stopwatch const watch;
  if (auto const bytes =
          checkpoints_->save(writer_, streams_.graph_bookmark(), streams_.bookmarks_at(finished_))) {
    publisher_.publish(CheckpointEvent{control_.now(), finished_, *bytes, watch.seconds()});
  }
}

void Ingest::summarise(Summary& summary) {
  using Count = Spread<std::uint64_t>;
  FeedState const& fed = streams_.state();
  Cover const cover = store_.progress.cover_at(finished_);
  summary.position = finished_;
  summary.stopped = stopped_;
  summary.counts = group_.sum(writer_.counts());
  summary.bad_lines = fed.bad_lines;
  summary.vertices = group_.sum(Count::of(cover.owned));
  summary.ghosts = group_.sum(Count::of(cover.ghosts));
  summary.edges = group_.sum(Count::of(writer_.edges()));
  summary.load_seconds = load_seconds_;
  summary.ingest_seconds = group_.max(first_read_ ? std::max(0.0, latest_.time - *first_read_) : 0);
  summary.longest_batch_seconds = group_.max(longest_batch_seconds_);
  summary.parse_seconds = group_.sum(Spread<double>::of(fed.parse_seconds));
  summary.route_seconds = group_.sum(Spread<double>::of(fed.route_seconds));
  summary.apply_seconds = group_.sum(Spread<double>::of(apply_seconds_));
}

}  // namespace freshet
