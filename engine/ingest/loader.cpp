#include "engine/ingest/loader.hpp"

#include <fmt/format.h>

#include "engine/ingest/piece_news.hpp"
#include "engine/sources/journal_replay.hpp"
#include "engine/sources/weighing.hpp"

namespace freshet {

void Loader::resume(KeptTimes wanted, Repeat repeat, OwedAlerts& owed) {
  Writer& writer = in_.writer;
  Streams& streams = in_.streams;
  Needs const needs = in_.analyses.needs();
  has_resumed_ = in_.checkpoints != nullptr && in_.checkpoints->latest();
  writer.keep(has_resumed_ ? in_.checkpoints->latest().value().kept : wanted);
  streams.rules().delivers_times = writer.kept() != KeptTimes::none;
  if (!has_resumed_) {
    writer.weigh_by(repeat);
    streams.rules().file_limits = {limits_for(needs, repeat).least, adds_up(repeat)};
    return weights_.follow_needs();
  }
  Stopwatch const watch;
  Checkpoints& checkpoints = *in_.checkpoints;
  Manifest const& manifest = checkpoints.latest().value();
  try {
    repeat = next_repeat(in_.options, needs, manifest.repeat, manifest.has_repeated_event);
  } catch (Error const& error) {
    refuse_checkpoint(in_.options, error.what());
  }
  writer.weigh_by(manifest.repeat);
  // Lines that were skipped must be skipped again, and those that were taken be taken.
  double const least = manifest.streams.back().bad_lines > 0 ? kNoTime : limits_for(needs, repeat).least;
  streams.rules().file_limits = {std::min(manifest.least_weight, least), adds_up(repeat)};
  weights_.follow_needs();
  streams.catch_up(manifest);
  position_ = manifest.position();
  streams.take_over(manifest.weighted, checkpoints.restore(streams.clock_at(position_)));
  writer.weigh_by(repeat);
  replay_journal(checkpoints, owed);
  if (checkpoints.reset_clock(position_, in_.clock())) streams.unset_clock();
  seconds_ = watch.seconds();
}

// Each piece is one batch, which no analysis of this run sees.
void Loader::replay_journal(Checkpoints& checkpoints, OwedAlerts& owed) {
  Writer& writer = in_.writer;
  JournalReplay journal(in_.group, in_.options.checkpoint, position_);
  auto const stage = [&](ChangeBlock const& block, Position base) { writer.stage(block, base); };
  in_.streams.recover(journal, position_, owed.shown(), stage, [&](Position end) {
    follows_crash_ = true;
    Position const before = std::exchange(position_, end);
    owed.before_batch(end);
    weights_.look_for_amounts();
    PieceNews::give(in_, writer.needs_rises(), owed.needs_tape());
    writer.begin(position_);
    writer.apply_until(position_);
    writer.finish(in_.streams.clock_at(position_));
    owed.after_batch();
    reclaimer_.consider(in_.group.sum(GraphTotals::of(writer)));
    if (reclaimer_.poll() == Task::State::pending) reclaimer_.run({position_ - before, Backlog::file});
  });
  for (std::string& notice : owed.finish()) checkpoints.add_notice(std::move(notice));
  if (journal.dropped_bytes() == 0) return;
  checkpoints.add_notice(fmt::format(
      "the journal is whole up to position {}; a crash has torn the {} bytes after that, which are dropped",
      number(position_), journal.dropped_bytes()));
}

void Loader::load(bool has_live_stream) {
  Stopwatch const watch;
  if (!has_resumed_) {
    in_.streams.read_graph([&](ChangeBlock const& block, Position /*base*/) {
      if (in_.control.cancelled()) throw Error("the run was cancelled");
      in_.writer.load(block);
    });
    in_.writer.finish_loading(Position{}, in_.streams.state().clock);
  }
  weights_.check_events();
  weights_.look_for_first([] {});
  bool const may_alert = in_.analyses.give_alerts() || !in_.options.http_token_file.empty();
  if (in_.checkpoints != nullptr)
    in_.checkpoints->start_journal(in_.options.journal == true && has_live_stream,
                                   may_alert && !in_.streams.is_over());
  in_.control.set_finished(position_, true);
  if (in_.streams.is_over()) in_.control.set_end(position_);
  seconds_ = in_.group.max(seconds_ + watch.seconds());
}

}  // namespace freshet
