#include "engine/ingest.hpp"

namespace freshet {
namespace {

constexpr double kReportEvery = 0.1;
constexpr double kLongestPause = 0.05;  // between looks at whether the run goes on

}  // namespace

Ingest::Ingest(Group& group, RunOptions const& options, Store& store, Control& control, Publisher& publisher)
    : group_(group),
      options_(options),
      store_(store),
      control_(control),
      publisher_(publisher),
      writer_(store, options.window) {}

Feed::Rules Ingest::rules() const {
  return {.skip_bad_lines = options_.skip_bad_lines, .timed = options_.window || options_.max_time_jump};
}

void Ingest::load(Inputs& inputs) {
  Stopwatch const watch;
  FeedState loaded;
  if (auto const source = inputs.take_graph()) {
    Feed feed(group_, *source, rules(), loaded, publisher_);
    while (!feed.is_over()) feed.next([&](ChangeBlock const& block, Position /*base*/) { writer_.load(block); });
  }
  fed_ = {.clock = loaded.clock, .bad_lines = loaded.bad_lines};
  writer_.finish_loading(Position{}, fed_.clock);
  load_seconds_ = group_.max(watch.seconds());
}

void Ingest::stream(Inputs& inputs, Arrivals& arrivals) {
  if (options_.sync) control_.wait_for_analyses(finished_);
  Feed::Rules limited = rules();
  if (options_.limit) limited.limit = Position{*options_.limit};
  for (std::size_t index = 0; index < options_.streams.size() && applied_ < limited.limit; ++index) {
    auto const source = inputs.take_stream(index, fed_.clock);
    if (source->traits().live) finish_batch(fed_.clock, arrivals);
    Feed feed(group_, *source, limited, fed_, publisher_);
    if (!follow(feed, source->traits().live, index + 1 == options_.streams.size(), arrivals)) {
      control_.cancel();
      return;
    }
  }
  control_.set_end(applied_);
  finish_batch(fed_.clock, arrivals);
  if (latest_.position != reported_.position) publisher_.publish(latest_);
}

// False if the run was cancelled.
bool Ingest::follow(Feed& feed, bool live, bool is_last, Arrivals& arrivals) {
  while (!feed.is_over()) {
    if (is_cancelled()) return false;
    double const asked = control_.now();
    feed.next([&](ChangeBlock const& block, Position base) {
      Stopwatch const watch;
      writer_.stage(block, base);
      batch_seconds_ += watch.seconds();
    });
    if (feed.is_over() && is_last) control_.set_end(fed_.position);
    if (applied_ == fed_.position) continue;
    double const read_at = live ? control_.now() : asked;
    arrivals.record(applied_ + 1, read_at);
    if (!first_read_) first_read_ = read_at;

    while (applied_ < fed_.position) {
      Position const full = finished_ + std::min(options_.batch, ~number(finished_));
      Position end = std::min(full, fed_.position);
      if (options_.rate) {
        auto const due = wait_until_due(arrivals);
        if (!due) return false;
        end = std::min(end, *due);
      } else if (options_.sync && is_cancelled()) {
        return false;
      }
      Stopwatch const watch;
      writer_.begin(end);
      writer_.apply_until(end);
      applied_ = end;
      batch_seconds_ += watch.seconds();
      if (end == full || live || options_.rate) finish_batch(options_.window ? feed.clock_at(end) : kNoClock, arrivals);
    }
  }
  return true;
}

// The last position that is due on every rank, once there is a new one. Nothing if the run was cancelled.
std::optional<Position> Ingest::wait_until_due(Arrivals const& arrivals) {
  for (;;) {
    double const early = arrivals.due(applied_ + 1) - control_.now();
    if (early > 0) control_.pause(std::min(early, kLongestPause));
    bool const cancelled = control_.cancelled();
    Position const due = group_.min(cancelled ? Position{} : arrivals.due_by(control_.now()));
    if (due == Position{}) return std::nullopt;
    if (due > applied_) return due;
  }
}

void Ingest::finish_batch(double clock, Arrivals const& arrivals) {
  if (applied_ == finished_) return;
  double const before = control_.now();
  writer_.finish(clock);
  control_.wake_analyses();
  double const now = options_.window ? control_.now() : before;
  batch_seconds_ += now - before;
  apply_seconds_ += batch_seconds_;
  longest_batch_seconds_ = std::max(longest_batch_seconds_, std::exchange(batch_seconds_, 0));

  latest_ = {now, applied_, std::max(0.0, now - arrivals.due(finished_ + 1))};
  if (options_.trace || now - reported_.time >= kReportEvery) publisher_.publish(reported_ = latest_);
  finished_ = applied_;
  if (options_.sync) control_.wait_for_analyses(finished_);
}

void Ingest::summarise(Summary& summary) {
  using Count = Spread<std::uint64_t>;
  Cover const cover = store_.progress.cover_at(finished_);
  summary.position = finished_;
  summary.counts = group_.sum(writer_.counts());
  summary.bad_lines = fed_.bad_lines;
  summary.vertices = group_.sum(Count::of(cover.owned));
  summary.ghosts = group_.sum(Count::of(cover.ghosts));
  summary.edges = group_.sum(Count::of(writer_.edges()));
  summary.load_seconds = load_seconds_;
  summary.ingest_seconds = group_.max(first_read_ ? latest_.time - *first_read_ : 0);
  summary.longest_batch_seconds = group_.max(longest_batch_seconds_);
  summary.parse_seconds = group_.sum(Spread<double>::of(fed_.parse_seconds));
  summary.route_seconds = group_.sum(Spread<double>::of(fed_.route_seconds));
  summary.apply_seconds = group_.sum(Spread<double>::of(apply_seconds_));
}

}  // namespace freshet
