#include "engine/checkpoints/checkpoints.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "comm/router.hpp"
#include "io/checkpoint/part.hpp"

namespace freshet {
namespace {

// A journal or a spool of alerts that has grown by more than this, and than twice the checkpoint, makes a
// save due. So a resume is quick.
constexpr std::uint64_t kLongJournal = 256 << 20;

}  // namespace

std::optional<Manifest> peek_at_checkpoint(Group& group, RunOptions const& options) {
  if (!options.resume) return std::nullopt;
  std::optional<Manifest> manifest;
  try {
    manifest = read_manifest(manifest_path(options.checkpoint));
  } catch (Error const&) {
    manifest.reset();
  }
  return group.all(manifest.has_value()) ? manifest : std::nullopt;
}

Checkpoints::Checkpoints(Group& group, RunOptions const& options, Writer& writer, Generations const& stores,
                         Streams& streams, Control& control, Publisher& publisher)
    : group_(group),
      options_(options),
      writer_(writer),
      stores_(stores),
      streams_(streams),
      control_(control),
      publisher_(publisher) {
  group.together([&] {
    if (group.is_root()) notices_ = folder_.emplace(options.checkpoint).notices();
    if (folder_ && !folder_->has_checkpoint() && !journal::segments_in(options.checkpoint).empty()) {
      throw Error(
          fmt::format("{} holds a journal, but not the checkpoint that it follows", options.checkpoint));
    }
    if (!group.from_root(folder_ && folder_->has_checkpoint())) return;
    if (!options.resume) {
      throw Error(
          fmt::format("{} holds a checkpoint; add --resume to go on from it, or choose another folder",
                      options.checkpoint));
    }
    check_options(latest_.emplace(read_manifest(manifest_path(options.checkpoint))));
    clock_resets_ = latest_->clock_resets;
    edited_ = latest_->directed != writer.store().options.directed;
  });
  saver_.emplace(group, options.checkpoint, folder_ ? &*folder_ : nullptr);
}

void Checkpoints::check_options(Manifest const& manifest) const {
  if (options_.names != manifest.options.names) {
    refuse_checkpoint(options_, manifest.options.names.empty()
                                    ? "it was made without --names"
                                    : "it was made with --names " + manifest.options.names);
  }
  if (manifest.directed != writer_.store().options.directed && !manifest.is_empty()) {
    refuse_checkpoint(options_,
                      manifest.directed ? "it was made with --directed" : "it was made with --undirected");
  }
  bool const was_by_step = manifest.options.window.value_or(0).word == Length::Word::step;
  bool const is_by_step = options_.window.value_or(0).word == Length::Word::step;
  Length const step = manifest.options.step.value_or(0);
  std::string const& zone = manifest.options.time_zone;
  if (was_by_step &&
      (!is_by_step || manifest.window != options_.window || step.word != options_.step.value().word ||
       (!step.name().empty() && zone != options_.time_zone))) {
    refuse_checkpoint(options_, step.name().empty()
                                    ? fmt::format("it was made with --window step --step {}", step.seconds)
                                    : fmt::format("it was made with --window step --step {}, {}", step.name(),
                                                  zone.empty() ? "without --time-zone" : "in " + zone));
  }
  if (manifest.window != options_.window || is_by_step != was_by_step) {
    refuse_checkpoint(options_, manifest.window
                                    ? fmt::format("it was made with --window {}", *manifest.window)
                                    : "it was made without --window");
  }
  if (manifest.drop_isolated && !writer_.store().options.drop_isolated)
    refuse_checkpoint(options_,
                      "it was made without its isolated vertices, so --keep-isolated comes too late");
  bool const may_change = !manifest.is_repeat_chosen && !manifest.has_repeated_event &&
                          (options_.repeat == Repeat::last || options_.repeat == Repeat::events);
  if (options_.repeat && options_.repeat != manifest.repeat && !may_change)
    refuse_checkpoint(options_, fmt::format("it was made with --repeat {}", spelling_of(manifest.repeat)));
  if (options_.keep_times && manifest.kept != KeptTimes::all)
    refuse_checkpoint(options_, "it was made without --keep-times, which ordered=true needs");
  if (options_.limit && Position{*options_.limit} < manifest.position()) {
    refuse_checkpoint(options_,
                      fmt::format("it is at position {}, past --limit", number(manifest.position())));
  }
}

// The ranks deal the parts among themselves, and route them as they would a starting graph.
double Checkpoints::restore(double clock) {
  Manifest const& manifest = latest_.value();
  Router router(group_);
  ChangeBlock block;
  double heavy = 0;
  for (std::size_t first = 0; first < manifest.parts.size(); first += group_.size()) {
    std::optional<PartReader> reader;
    if (std::size_t const part = first + number(group_.rank()); part < manifest.parts.size()) {
      reader.emplace(part_path(options_.checkpoint, manifest.generation, part), manifest.parts[part]);
    }
    for (block.clear(); group_.any(reader && reader->read(block)); block.clear()) {
      if (!manifest.weighted) block.weights.clear();
      for (double const weight : block.weights) heavy += WeightLimits::heavy_part(weight);
      if (writer_.kept() == KeptTimes::none) block.times.clear();
      for (ChangeBlock const& mine : router.route(block)) writer_.load(mine);
    }
  }
  writer_.finish_loading(manifest.position(), manifest.window ? manifest.streams.back().clock : clock,
                         group_.is_root() ? manifest.counts : Counts{});
  writer_.set_repeated_event(manifest.has_repeated_event);
  control_.raise_durable(manifest.position());
  since_saving_.lap();
  return group_.sum(heavy);
}

std::optional<std::uint64_t> Checkpoints::recall(AnalysisPlan const& plan) const {
  Manifest const& manifest = latest_.value();
  std::optional<std::uint64_t> row_bytes;
  for (std::size_t file = manifest.parts.size(); Seal const& seal : manifest.memories) {
    read_memories(part_path(options_.checkpoint, manifest.generation, file++), seal,
                  [&](Memory const& memory) {
                    if (memory.label != plan.label || memory.kind != plan.kind) return;
                    plan.analysis->recall(memory.learnt, group_.rank(), group_.size());
                    row_bytes = row_bytes.value_or(0) + memory.row_bytes;
                  });
  }
  return row_bytes;
}

bool Checkpoints::reset_clock(Position position, double clock) {
  double const horizon = options_.reset_clock_after.value_or(kNoTime);
  if (clock <= horizon) return false;
  std::uint64_t const before = writer_.counts().expired;
  writer_.expire_after(horizon);
  clock_resets_.push_back({position, horizon});
  notices_.push_back(
      fmt::format("the checkpoint's clock, {}, is unset, and the next time read sets it; edges later than "
                  "{} that expire: {}",
                  clock, horizon, group_.sum(writer_.counts().expired - before)));
  edited_ = true;
  return true;
}

// So a journal always follows a checkpoint, and no run appends to a segment that another may have torn.
void Checkpoints::start_journal(bool for_live_changes, bool for_files) {
  journals_live_changes_ = for_live_changes;
  journals_files_ = for_live_changes || for_files;
  journalled_ = finished();
  if (!group_.from_root(journals_files_ || (folder_ && !journal::segments_in(options_.checkpoint).empty())))
    return;
  save_at_end();
  if (!journals_files_ || !folder_) return;
  journal_.emplace(options_.checkpoint, latest_.value().position(),
                   [this](Position durable) { control_.raise_durable(durable); });
}

void Checkpoints::journal(Feed& feed) {
  Position const end = streams_.state().position;
  if (!journals_live_changes_ || !feed.is_live() || end == feed.base()) return;
  store_reading();
  encoded_.clear();
  journal::encode(feed.unsent(), encoded_);
  encoded_ = group_.gather_at_root(std::move(encoded_));
  journal::encode(feed.take_moved_offsets(), encoded_);
  journal::Head const head{streams_.current_index(), feed.base(), feed.bookmark_at(journalled_ = end)};
  if (journal_) journal_->append({head, {encoded_.data(), encoded_.size()}});
}

// So a resume can go past the alerts that have been given, and can tell that the file is the same up to
// there.
void Checkpoints::journal_batch(Position base, Position end) {
  if (!journals_files_ || base != journalled_ || streams_.is_live_at(end)) return;
  store_reading();
  journal::Head const head{streams_.current_index(), base, streams_.bookmarks_at(journalled_ = end).back()};
  if (journal_) journal_->append({head, {}});
}

// A stream's reading is known only after the checkpoint that its journal follows.
void Checkpoints::store_reading() {
  std::size_t const index = streams_.current_index();
  if (!folder_ || described_stream_ == index || !streams_.current_reading()) return;
  described_stream_ = index;
  folder_->amend(streams_.readings(), options_);
}

Task::State Checkpoints::poll() {
  if (journal_) journal_->check();
  if (gate_) gate_->poll();
  Saver const& saver = saver_.value();
  if (saver.snapshot() != nullptr && saver.has_ended()) collect();
  if (saver.snapshot() != nullptr) return State::busy;
  bool const is_long =
      std::max(journal_ ? journal_->segment_bytes() : 0, gate_ ? gate_->bytes_since_save() : 0) >
      std::max(kLongJournal, 2 * saved_bytes_);
  bool const is_outdated = edited_ || (journal_ && latest_ && latest_->repeat != writer_.repeat());
  return is_outdated || is_long || since_saving_.seconds() >= options_.checkpoint_every ? State::pending
                                                                                        : State::idle;
}

// Does nothing if this position is saved already.
void Checkpoints::start(bool ingest_waits) {
  Stopwatch const watch;
  since_saving_.lap();
  Position const position = finished();
  if (gate_) gate_->begin_save(position);
  if (!std::exchange(edited_, false) && latest_ && latest_->position() == position &&
      latest_->repeat == writer_.repeat() && group_.from_root(latest_->offsets == streams_.state().offsets))
    return;
  Store const& store = writer_.store();
  std::vector<FutureMemory> memories = ask_for_memories_(store.progress.latest());
  control_.hurry(position);
  if (folder_) folder_->forget_amendment();
  Manifest manifest{.generation = latest_ ? latest_->generation + 1 : 1,
                    .directed = store.options.directed,
                    .weighted = group_.any(store.weighted.load(std::memory_order_relaxed)),
                    .window = options_.window,
                    .counts = group_.sum(writer_.counts()),
                    .graph = streams_.graph_bookmark(),
                    .streams = streams_.bookmarks_at(position),
                    .clock_resets = clock_resets_,
                    .drop_isolated = store.options.drop_isolated,
                    .repeat = writer_.repeat(),
                    .kept = writer_.kept(),
                    .is_repeat_chosen = options_.repeat.has_value(),
                    .has_repeated_event = group_.any(writer_.has_repeated_event()),
                    .least_weight = streams_.rules().file_limits.least,
                    .options = options_,
                    .readings = streams_.readings(),
                    .offsets = streams_.state().offsets};
  if (journal_) journal_->end_segment();
  auto const on_saved = [this, position, watch, ingest_waits,
                         clock = manifest.streams.back().clock](std::uint64_t bytes) {
    control_.raise_durable(position);
    if (journal_) journal_->cut(position);
    gate_.value().end_save(position);
    saved_bytes_ = bytes;
    double const seconds = watch.seconds();
    CheckpointEvent const event{control_.has_started() ? control_.now() : 0,  position, bytes,
                                ingest_waits ? seconds : stood_still_.load(), seconds,  if_set(clock)};
    ingest_waits ? publisher_.publish(event) : publisher_.offer(event);
  };
  auto snapshot = std::make_unique<Snapshot>(stores_.latest(), writer_.edges());
  stood_still_ = watch.seconds();
  saving_ = position;
  auto const may_commit = [this, memories](std::atomic<bool> const& abandoned) {
    auto const is_lost = [](FutureMemory const& memory) { return !memory.get(); };
    bool const has_lost_memories = control_.cancelled() && std::ranges::any_of(memories, is_lost);
    return !has_lost_memories && (!gate_ || gate_->wait(abandoned));
  };
  saver_.value().start(std::move(manifest), std::move(snapshot), std::move(memories), may_commit, on_saved);
  writer_.serve(saver_.value().snapshot());
}

void Checkpoints::wait_for_saver() {
  Saver const& saver = saver_.value();
  if (!saver.snapshot()->is_full()) return;
  Stopwatch const watch;
  while (saver.snapshot()->is_full() && !saver.has_ended())
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (saver.has_ended()) return collect();
  stood_still_ = stood_still_ + watch.seconds();
}

void Checkpoints::collect() {
  if (saver_.value().snapshot() == nullptr) return;
  while (gate_ && !saver_.value().has_ended(std::chrono::milliseconds(1))) gate_->poll();
  writer_.serve(nullptr);
  std::optional<Manifest> saved = saver_.value().collect();
  if (saved) latest_ = std::move(saved);
  since_saving_.lap();
}

// It comes to nothing if the run is cancelled before it has given its alerts.
void Checkpoints::save_at_end() {
  if (saving_ != finished()) saver_.value().abandon();
  collect();
  start(true);
  collect();
  if (latest_ && latest_->position() == finished()) group_.together([&] { remove_journal(); });
}

void Checkpoints::abandon() {
  writer_.serve(nullptr);
  saver_.reset();
  journal_.reset();
}

// All that it has past the checkpoint can be read again from a file. The last segment goes first, so that a
// crash leaves no gap.
void Checkpoints::remove_journal() {
  journal_.reset();
  if (!folder_) return;
  for (auto segments = journal::segments_in(options_.checkpoint); !segments.empty(); segments.pop_back()) {
    std::filesystem::remove(segments.back());
    sync_folder(options_.checkpoint);
  }
}

}  // namespace freshet
