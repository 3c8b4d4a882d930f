#include "engine/ingest/ingest.hpp"

namespace freshet {

Ingest::Ingest(IngestContext const& in, WeightWatch& weights, Reclaimer& reclaimer, RequestTask& requests,
               Arrivals& arrivals)
    : in_(in),
      weights_(weights),
      reclaimer_(reclaimer),
      requests_(requests),
      arrivals_(arrivals),
      applied_(in.control.finished()),
      finished_(applied_),
      totals_(GraphTotals::of(in.writer)) {
  for (Task* const task : std::initializer_list<Task*>{&reclaimer, in.checkpoints, &requests}) {
    if (task != nullptr) tasks_.push_back({task});
  }
}

void Ingest::run(FunctionRef<void()> check_end) {
  auto const take_piece = [&] {
    Feed& feed = in_.streams.current();
    read(feed);
    if (in_.checkpoints != nullptr) in_.checkpoints->journal(feed);
    route(feed);
    if (in_.streams.is_over()) check_end(), in_.control.set_end(in_.streams.state().position);
    apply(feed);
  };
  wait_for_rounds();
  for (vote(); order_ == Order::go_on && !in_.streams.is_over(); vote()) take_piece();
  if (order_ == Order::stop && in_.streams.release_held()) take_piece();
  if (order_ != Order::cancel) wind_up();
  if (order_ == Order::cancel) in_.control.cancel();
}

// Reads a piece, and gives its changes their positions.
void Ingest::read(Feed& feed) {
  if (feed.is_live() || feed.is_failing()) finish_batch();
  // So that the user can mend the line, and resume.
  if (feed.is_failing() && in_.checkpoints != nullptr) in_.checkpoints->save_at_end();
  double const asked = in_.control.now();
  weights_.follow_needs();
  feed.fetch();
  meter_.note_read(asked, applied_, feed.is_live());
  weights_.check_events();
}

// Sends each change to the owners of its ends, whose writers queue it.
void Ingest::route(Feed& feed) {
  feed.deliver([&](ChangeBlock const& block, Position base) {
    Stopwatch const watch;
    in_.writer.stage(block, base);
    meter_.add_work(watch.seconds());
  });
  news_ = {};
  weights_.look_for_amounts();
  weights_.look_for_first([&] { finish_batch(); });
}

// A run that stops leaves the rest of a file's piece. What came live cannot be read again, so it goes in.
void Ingest::apply(Feed const& feed) {
  RunOptions const& options = in_.options;
  bool const live = feed.is_live();
  Position const read = in_.streams.state().position;
  backpressure_.set_live(live);
  while (applied_ < read) {
    if (applied_ == finished_ && order_ == Order::go_on)
      backpressure_.wait(finished_, [&] { return vote(), order_ == Order::go_on; });
    Position const due = options.rate ? wait_until_due() : kEndless;
    if (order_ == Order::cancel || (order_ == Order::stop && !live)) return;
    Position const full = finished_ + std::min(options.batch, kEndless - finished_);
    Position const step = feed.next_step(applied_);
    apply_until(std::min({full, due, read, step}));
    if (applied_ == full || applied_ == step || live || options.rate) finish_batch(applied_ == step);
  }
}

void Ingest::apply_until(Position end) {
  Writer& writer = in_.writer;
  double const start = in_.control.now();
  double now = start;
  news_.give(in_);
  writer.begin(end);
  while (applied_ < end) {
    if (in_.checkpoints != nullptr) in_.checkpoints->keep_pace();
    applied_ = std::min(end, applied_ + Snapshot::kChangesUnchecked * writer.store().options.lanes.count);
    writer.apply_until(applied_);
    meter_.note_progress(now = in_.control.now());
  }
  meter_.add_work(now - start);
}

// Under --rate: the last position that is due on every rank, once there is a new one. Batches that came any
// closer would keep ingest, the trackers and the publisher all busy with waking each other.
Position Ingest::wait_until_due() {
  constexpr double kBetweenBatches = 200e-6;
  while (order_ == Order::go_on) {
    double const next = std::max(arrivals_.due(applied_ + 1), arrivals_.due(applied_) + kBetweenBatches);
    if (double const early = next - in_.control.now(); early > 0) {
      in_.control.pause(std::min(early, Control::kLongestWait));
      meter_.note_idle();
    }
    if (Position const due = vote(arrivals_.due_by(in_.control.now())); due > applied_) return due;
  }
  return kEndless;
}

// Ends the batch at the last change that has been applied, and wakes the analyses.
void Ingest::finish_batch(bool ends_step) {
  if (applied_ == finished_) return;
  double const clock = in_.streams.clock_at(applied_);
  if (in_.checkpoints != nullptr) in_.checkpoints->journal_batch(finished_, applied_);
  double const since = in_.control.now();
  in_.writer.finish(clock);
  bool const wants_rounds = !in_.options.step || ends_step;
  in_.control.set_finished(applied_, wants_rounds);
  backpressure_.hurry_trackers(applied_);
  meter_.note_batch(finished_, {applied_, clock}, since);
  run_tasks(applied_ - std::exchange(finished_, applied_));
  if (wants_rounds) wait_for_rounds();
}

void Ingest::run_tasks(std::uint64_t changes) {
  Backlog const backlog = !in_.streams.is_live()                     ? Backlog::file
                          : finished_ < in_.streams.state().position ? Backlog::live_changes
                                                                     : Backlog::none;
  for (auto& [task, is_due] : tasks_) is_due = is_due && task->run({changes, backlog});
  if (in_.analyses.take_new_learner() && in_.checkpoints != nullptr) in_.checkpoints->outdate();
  totals_ = GraphTotals::of(in_.writer);
}

// Only under --sync and --step.
void Ingest::wait_for_rounds() {
  while ((in_.options.sync || in_.options.step) && order_ == Order::go_on && !analyses_reach(finished_)) {
  }
}

// Waits a moment at most. Returns whether every analysis has a round at `position`, or has ended.
bool Ingest::analyses_reach(Position position) {
  return vote(in_.control.wait_for_analyses(position, Control::kLongestWait) ? kEndless : Position{}) ==
         kEndless;
}

// With a checkpoint to go on from, a run that is told to stop gives up its final results.
void Ingest::wind_up() {
  for (Scheduled& each : tasks_) each.is_due = false;
  is_winding_up_ = true;
  requests_.close();
  Checkpoints* const checkpoints = in_.checkpoints;
  stopped_ = applied_ < in_.streams.state().position || !in_.streams.is_over();
  bool const suspends = stopped_ && checkpoints != nullptr;
  if (!suspends) in_.control.set_end(applied_);
  finish_batch();
  meter_.report();
  if (suspends) {
    vote();  // every rank has finished that batch
    in_.control.suspend();
  }
  auto const wait_until = [&](auto const& is_done) {
    while (order_ < Order::cancel && !is_done()) {
      if (order_ == Order::stop && checkpoints != nullptr && !std::exchange(stopped_, true))
        in_.control.suspend();
    }
  };
  if (checkpoints != nullptr && in_.analyses.needs().remembers) {  // the save is to have their final rounds
    wait_until([&] { return vote(in_.analyses.wait_for_rememberers() ? kEndless : Position{}) == kEndless; });
    checkpoints->outdate();
  }
  if (checkpoints != nullptr) checkpoints->save_at_end();
  wait_until([&] { return analyses_reach(kEndless); });
}

// All that the ranks must know of each other between batches, in one message.
struct Ingest::Vote {
  Order order;
  Position proposal;
  GraphTotals totals;
  Backpressure::Lag lag;
  std::array<Task::State, 8> tasks{};

  Vote operator+(Vote const& other) const {
    Vote sum{std::max(order, other.order), std::min(proposal, other.proposal), totals + other.totals,
             lag + other.lag};
    std::ranges::transform(tasks, other.tasks, sum.tasks.begin(), std::ranges::max);
    return sum;
  }
};

// Returns the least of the ranks' proposals. If no batch is open, the tasks that are due run at once.
Position Ingest::vote(Position proposal) {
  // A silent source leaves as much time for tasks as so many changes would.
  constexpr std::uint64_t kChangesInSilence = 4096;
  Order const wish = in_.control.cancelled()         ? Order::cancel
                     : in_.control.is_told_to_stop() ? Order::stop
                                                     : Order::go_on;
  totals_.resident_bytes = meter_.resident_bytes();
  Vote mine{std::max(order_, wish), proposal, totals_, backpressure_.mine()};
  for (std::size_t i = 0; i < tasks_.size(); ++i) mine.tasks.at(i) = tasks_[i].task->poll();
  Vote const all = in_.group.sum(mine);

  order_ = all.order;
  if (order_ == Order::stop) in_.control.tell_to_stop();  // the signal may have come to another rank
  for (std::size_t i = 0; i < tasks_.size(); ++i)
    tasks_[i].is_due = order_ == Order::go_on && !is_winding_up_ && all.tasks.at(i) == Task::State::pending;
  backpressure_.hear(all.lag);
  meter_.note_totals(all.totals, finished_, backpressure_.waits_at_limit());
  reclaimer_.consider(all.totals);
  weights_.give_notices(all.totals);
  if (applied_ == finished_)
    run_tasks(std::exchange(voted_at_, finished_) == finished_ ? kChangesInSilence : 0);
  return all.proposal;
}

}  // namespace freshet
