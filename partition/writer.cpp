#include "partition/writer.hpp"

#include <algorithm>

#include "partition/generations.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kLeastForLanes = 256;  // changes for a rank, that are worth waking the writers for

std::vector<Lane> lanes_for(LaneRules const& rules) {
  std::vector<Lane> lanes;
  lanes.reserve(rules.store->options.lanes.count);
  for (int index = 0; index < rules.store->options.lanes.count; ++index) lanes.emplace_back(rules, index);
  return lanes;
}

}  // namespace

Writer::Writer(Store& store, std::optional<Window> const& window, int threads)
    : rules_{&store, window, window || store.options.drop_isolated,
             window ? KeptTimes::latest : KeptTimes::none},
      lanes_(lanes_for(rules_)),
      threads_(threads),
      stager_(rules_, lanes_, threads_) {}

void Writer::keep(KeptTimes times) {
  rules_.kept = std::max(rules_.kept, times);
  if (times == KeptTimes::all) list_repeats(), rules_.repeats->has_readers = true;
}

void Writer::weigh_by(Repeat repeat) {
  rules_.repeat = repeat;
  if (repeat != Repeat::last && rules_.window) list_repeats();
}

void Writer::list_repeats() {
  if (rules_.repeats == nullptr) rules_.repeats = (rules_.store->repeats = std::make_shared<Repeats>()).get();
}

template <class Work>
void Writer::in_lanes(std::uint64_t changes, Work const& work) {
  if (lanes_.size() > 1 && changes >= kLeastForLanes * store().options.ranks) {
    threads_.run([&](int thread) {
      for (std::size_t lane = thread; lane < lanes_.size(); lane += threads_.size()) work(lanes_[lane]);
    });
  } else {
    for (Lane& lane : lanes_) work(lane);
  }
  end_step();
}

void Writer::end_step() {
  for (ChangeLog* const log : {rules_.log, rules_.revisions}) {
    if (log != nullptr) log->settle(rules_.batch);
  }
  rules_.store->epochs.collect();
}

void Writer::load(ChangeBlock const& block) {
  stage(block, Position{});
  in_lanes(block.changes.size() * store().options.ranks,
           [](Lane& lane) { lane.apply_halves(lane.staged.count); });
}

void Writer::finish_loading(Position position, double clock, Counts const& counts) {
  begin(position);
  finish(clock);
  for (Lane& lane : lanes_) lane.totals.counts = {};
  lanes_[0].totals.counts = counts;
  for (int reader = 0; reader < store().options.trackers; ++reader) admit_reader(reader);
}

void Writer::stage(ChangeBlock const& block, Position base) {
  if (std::ranges::all_of(lanes_, &StagedHalves::is_done, &Lane::staged)) {
    for (Lane& lane : lanes_) lane.staged.clear();
    rules_.base = base;
  }
  if (!block.weights.empty()) rules_.store->weighted.store(true, std::memory_order_relaxed);
  stager_.stage(block, static_cast<std::uint32_t>(base - rules_.base) + 1);
  rules_.store->reserve_rows();
}

void Writer::stage_rises(std::vector<Instant> rises) {
  rules_.rises = std::move(rises);
  for (Lane& lane : lanes_) lane.restart_rises();
}

void Writer::begin(Position end) {
  rules_.batch = end;
  rules_.store->progress.begin(end);
}

void Writer::apply_until(Position position) {
  in_lanes(position - std::exchange(applied_, position), [&](Lane& lane) { lane.apply_until(position); });
}

std::optional<Writer::Applied> Writer::apply_one_half(int first_lane) {
  for (std::size_t tried = 0; tried < lanes_.size(); ++tried) {
    Lane& lane = lanes_[(first_lane + tried) % lanes_.size()];
    if (lane.staged.is_done()) continue;
    StagedHalf const half = lane.staged.halves[lane.staged.applied];
    lane.apply_halves(lane.staged.applied + 1);
    end_step();
    return Applied{rules_.base + half.offset,
                   half.kind == StagedHalf::Kind::remove_unknown ? std::nullopt : std::optional(half.row)};
  }
  return std::nullopt;
}

void Writer::finish(double clock) {
  if (rules_.window)
    in_lanes(rules_.batch - store().progress.finished(), [&](Lane& lane) { lane.expire_at(clock); });
  for (Lane const& lane : lanes_)
    cover_ = {std::max(cover_.owned, lane.cover.owned), std::max(cover_.ghosts, lane.cover.ghosts)};
  for (Lane& lane : lanes_) lane.cover = cover_;
  applied_ = rules_.batch;
  rules_.store->progress.finish(rules_.batch, cover_, clock);
}

Lane::Totals Writer::totals() const {
  Lane::Totals sum;
  for (Lane const& lane : lanes_) {
    sum = {sum.counts + lane.totals.counts, sum.edges + lane.totals.edges,
           sum.connected + lane.totals.connected, sum.has_replaced_weight || lane.totals.has_replaced_weight,
           sum.has_repeated_event || lane.totals.has_repeated_event};
  }
  return sum;
}

void Writer::expire_after(double horizon) {
  if (rules_.window) {
    for (Lane& lane : lanes_) lane.expire_after(horizon);
  }
  end_step();
  rules_.store->progress.finish(rules_.batch, cover_, kNoClock);
}

void Writer::admit_reader(int reader, Needs needs, bool holds) {
  ChangeLog& log = rules_.store->start_log(needs.revisions());
  (needs.revisions() ? rules_.revisions : rules_.log) = &log;
  log.admit(reader, holds);
  needs.weights |= needs.shows_weights;
  rules_.followed = rules_.followed + needs;
}

std::shared_ptr<Tape::Reader> Writer::admit_to_tape(Position position, bool holds) {
  StoreOptions const& options = store().options;
  auto reader = std::make_shared<Tape::Reader>(
      position, holds ? std::nullopt : std::optional(options.log_limit), rules_.window, options.ranks);
  tape_.admit(reader);
  return reader;
}

void Writer::end_log(bool with_revisions) {
  (with_revisions ? rules_.revisions : rules_.log) = nullptr;
  if (with_revisions) rules_.followed = {};
  rules_.store->log_for(with_revisions).reset();
}

void Writer::serve(Snapshot* snapshot) {
  rules_.snapshot = snapshot;
  if (Repeats* const repeats = rules_.repeats)
    snapshot != nullptr ? repeats->start_saving() : repeats->end_saving();
}

bool Writer::renumber(std::int64_t halves) {
  if (!renumbering_) {
    renumbering_ = std::make_unique<Renumbering>(
        store(), static_cast<double>(connected()) / std::max(cover_.owned, 1), rules_.window.has_value());
    rules_.renumbering = renumbering_.get();
  }
  bool const is_done = renumbering_->advance(halves);
  if (rules_.window) renumbering_->forget_until(rules_.window->horizon(store().progress.latest().clock));
  return is_done;
}

std::shared_ptr<void> Writer::move_on(Generations& generations) {
  std::shared_ptr<Renumbering> done = std::move(renumbering_);
  Store& next = *done->next;
  cover_ = next.names.size();
  renumber_staged(*done);
  next.names.index_appended();
  next.reserve_rows();
  next.weighted.store(store().weighted.load(std::memory_order_relaxed), std::memory_order_relaxed);
  next.progress.begin(rules_.batch);
  next.origin = store().progress.latest();
  next.progress.finish(rules_.batch, cover_, next.origin.clock);
  next.repeats = store().repeats;

  done->next = generations.replace(std::move(done->next));
  rules_.store = &next;
  rules_.log = next.log ? &*next.log : nullptr;
  rules_.revisions = next.revisions ? &*next.revisions : nullptr;
  rules_.snapshot = nullptr;  // its store no longer changes
  rules_.renumbering = nullptr;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    lanes_[lane].take_expiries(done->next_expiries[lane]);
    lanes_[lane].cover = cover_;
  }
  return done;
}

// In stream order, so that the cover grows as if they had been staged in the new store.
void Writer::renumber_staged(Renumbering& renumbering) {
  using Kind = StagedHalf::Kind;
  bool const detailed = lanes_[0].staged.detailed;
  std::vector<std::pair<StagedHalf, Detail>> waiting;
  for (Lane& lane : lanes_) {
    StagedHalves& staged = lane.staged;
    for (std::size_t at = staged.applied; at < staged.count; ++at)
      waiting.emplace_back(staged.halves[at], detailed ? staged.details[at] : Detail{});
    staged.count = staged.applied = 0;
  }
  if (lanes_.size() > 1)
    std::ranges::stable_sort(waiting, {}, [](auto const& each) { return each.first.offset; });

  for (auto [half, detail] : waiting) {
    bool const is_unknown =
        half.kind == Kind::remove && !(renumbering.find(half.row) && renumbering.find(half.neighbour));
    if (is_unknown) half.kind = Kind::remove_unknown;
    bool const has_ends = half.kind != Kind::remove_unknown && half.kind != Kind::tick;
    half.row = has_ends ? renumbering.keep(half.row).owned() : Owned{};
    half.neighbour = has_ends ? renumbering.keep(half.neighbour) : Vertex{};
    StagedHalves& staged = lanes_[store().options.lanes.of(half.row)].staged;
    staged.reserve(1, detailed);
    if (detailed) staged.details[staged.count] = detail;
    staged.halves[staged.count++] = half;
  }
}

}  // namespace freshet
