#include "engine/sources/feed.hpp"

#include "engine/sources/steps.hpp"
#include "engine/sources/weighing.hpp"
#include "io/checkpoint/migration.hpp"
#include "io/formats/format.hpp"
#include "io/steps.hpp"

namespace freshet {

// What every rank learns of each rank's piece. The defaults are those of a rank that does not read.
struct Feed::Report {
  std::uint64_t changes = 0;
  std::uint64_t lines = 0;
  std::uint64_t records = 0;
  std::uint64_t left_out = 0;
  double clock = kNoClock;
  bool last = true;
  bool stops = false;
  bool has_news = false;  // notices, or lines to skip
  WeightNews weights{};
};

Feed::Feed(Group& group, std::unique_ptr<SharedSource> source, Rules const& rules, FeedState& state,
           Publisher& publisher)
    : group_(group),
      source_(std::move(source)),
      rules_(rules),
      state_(state),
      publisher_(publisher),
      router_(group),
      notices_(group, source_->name(), publisher),
      ticks_(group, is_live() && !rules.is_graph ? rules.options.tick : std::nullopt),
      bases_(group.size()),
      clocks_(group, {state.position, state.clock}) {}

void Feed::fetch(bool quietly) {
  if (!std::exchange(undelivered_, false)) read(quietly);
}

void Feed::fetch_again(ChangeBlock& block, std::uint64_t bad_lines) {
  piece_.clear();
  std::swap(piece_.block, block);
  stop_.reset();
  step_places_.clear();
  number_piece(true);
  if (rules_.file_limits.bounds_total) {
    migrate_weights(piece_.block.weights, state_.heavy);
    state_.heavy.raise_to(group_.from_root(state_.heavy.value()));
  }
  state_.bad_lines = bad_lines;
  source_->set_clock(state_.clock);
}

void Feed::deliver(Take take, bool quietly) {
  if (needs_times(rules_.options) && !quietly) {
    if (rules_.options.window && !notices_.watches_clock())
      notices_.watch_clock(window_of(rules_.options).value(), clock_at(base()));
    notices_.tell_of_times(piece_, bases_[group_.rank()]);
  }
  if (state_.position == bases_[kRoot]) return;
  if (!rules_.delivers_times && !rules_.is_taped) piece_.block.times.clear();
  Stopwatch const watch;
  PerRank<ChangeBlock> const& blocks = router_.route(piece_.block);
  state_.route_seconds += watch.seconds();
  delivered_.clear();
  for (Rank const from : group_.ranks()) {
    take(blocks[from], bases_[from]);
    delivered_.emplace_back(&blocks[from], bases_[from]);
  }
  delivered_until_ = state_.position;
}

Tape::Piece Feed::delivered(std::vector<Instant> rises) const {
  Tape::Piece piece{{}, std::move(rises), delivered_until_};
  for (auto const& [block, base] : delivered_)
    piece.parts.push_back({{block->changes, block->texts, {}, block->times, {}}, base});
  return piece;
}

void Feed::deliver_until(Position end, Take take) {
  if (end >= state_.position) return deliver(take, true);
  ChangeBlock whole = piece_.block;
  piece_.block.changes.resize(mine_until(end) - (size_ - whole.changes.size()));
  level(piece_.block);
  if (!whole.clocks.empty()) piece_.block.clocks.resize(piece_.block.changes.size());
  deliver([&](ChangeBlock const& block, Position base) { take(block, std::min(base, end)); }, true);
  delivered_until_ = end;
  piece_.block = std::move(whole);
  skip_until(end);
}

void Feed::skip_until(Position position) {
  while (!over_ && state_.position < position) read(true);
  undelivered_ = state_.position > position;
  if (!undelivered_) return;
  std::size_t const passed = mine_until(position);
  std::size_t const dropped = passed - (size_ - piece_.block.changes.size());
  auto const drop = [&](auto&... values) {
    (values.erase(values.begin(), values.begin() + std::min(dropped, values.size())), ...);
  };
  drop(piece_.block.changes, piece_.block.weights, piece_.block.times, piece_.block.clocks,
       piece_.change_lines);
  std::erase_if(piece_.line_notices,
                [&](LineNotice const& notice) { return notice.changes_before < passed; });
  for (Position& base : bases_) base = std::max(base, position);
}

void Feed::jump_to(Bookmark const& bookmark, bool has_ended) {
  state_.position = bookmark.position;
  state_.clock = bookmark.clock;
  clocks_.start({bookmark.position, bookmark.clock});
  state_.bad_lines = bookmark.bad_lines;
  state_.fingerprint = group_.is_root() ? bookmark.fingerprint : 0;
  source_->set_clock(bookmark.clock);
  over_ = has_ended || state_.position >= rules_.limit;
}

void Feed::unset_clock() {
  if (!undelivered_) piece_.block.clear();
  if (is_live()) source_->set_clock(kNoClock);
  state_.clock = kNoClock;
  clocks_.start({undelivered_ ? bases_[kRoot] : state_.position, kNoClock});
  stamp_clocks(clock_before_mine());
  state_.clock = group_.max(piece_.latest_time());
}

// Where the pieces of the lower ranks leave the clock.
double Feed::clock_before_mine() {
  std::vector<double> latest = group_.gather_everywhere(std::vector{piece_.latest_time()});
  latest.resize(number(group_.rank()));
  latest.push_back(state_.clock);
  return std::ranges::max(latest);
}

void Feed::read(bool quietly) {
  if (failing_) {
    group_.together([&] {
      if (!failure_.empty()) throw Error(failure_);
    });
  }
  Stopwatch const watch;
  bool const ticks = ticks_.are_due();
  WeightLimits const limits = piece_.limits =
      is_live() && !rules_.is_graph ? rules_.live_limits : rules_.file_limits;
  if (ticks) {
    ticks_.make(piece_, state_.clock);
  } else if (source_->reader() != nullptr) {
    if (!std::exchange(has_read_, true)) source_->reader()->go_on_from(state_.offsets);
    source_->reader()->read(piece_);
  } else {
    piece_ = {.last = true};
  }
  state_.parse_seconds += watch.seconds();
  if (!reading_ && (reading_ = source_->reading())) {
    if (reading_->says_directed && rules_.is_direction_open) {
      throw Error(notices_.describe(0,
                                    "its lines have a direction, but the run had to start before they came; "
                                    "give --directed, or --undirected"));
    }
    reading_->directed = rules_.directed;
    publisher_.publish(
        NoticeEvent{.message = notices_.describe(0, "read as " + reading_->spelling()), .source = reading_});
  }
  limits.bounds_total ? settle_heavy_lines(group_, state_.heavy, piece_) : state_.heavy.settle(piece_);
  cut_at_fault();
  if (has_steps()) step_places_ = add_step_ticks(piece_, clock_before_mine(), rules_.options);
  auto const before = std::pair(lines_, state_.position);
  number_piece(quietly);
  if (!ticks && std::pair(lines_, state_.position) != before) {
    ++state_.pieces;
    state_.end_of_lines = state_.position;
  }
  ticks ? source_->set_clock(state_.clock)
        : ticks_.count(state_.position == base() && state_.clock != kNoClock && !failing_, watch);
}

// Numbers the changes and the lines by a prefix sum, which ends at a fault or at the limit.
void Feed::number_piece(bool quietly) {
  Stopwatch watch;
  std::vector<Report> const reports = share_reports();
  clocks_.start({state_.position, state_.clock});
  bool exhausted = true;
  bool has_news = false;
  for (Rank const rank : group_.ranks()) {
    Report const& report = reports[number(rank)];
    std::uint64_t const room = failing_ ? 0 : rules_.limit - state_.position;
    std::uint64_t const kept = std::min(report.changes, room);
    bool const stops = report.stops && kept < room;
    if (rank == group_.rank()) {
      if (is_live() && has_read_) {
        move_offsets(lines_ + (kept == room               ? piece_.lines_of(kept)
                               : stops && stop_->line > 0 ? stop_->line - 1
                                                          : piece_.lines));
      }
      if (kept == room) piece_.cut(kept);
      notices_.start_piece(lines_);
      if (stops) failure_ = notices_.describe(stop_->line, stop_->cause);
      if (stops && stop_->kind != Fault::Kind::fatal)
        failure_ += "; with --on-bad-line skip, a run goes on past such lines";
      base_ = state_.position;
      size_ = kept;
      stamp_clocks(state_.clock);
      take_fingerprints();
    }
    bases_[rank] = state_.position;
    state_.position = state_.position + kept;
    state_.clock = std::max(state_.clock, report.clock);
    lines_ += report.lines;
    records_ += report.records;
    if (!is_live()) state_.left_out += report.left_out;
    failing_ |= stops;
    exhausted &= report.last;
    has_news |= report.has_news;
    state_.news = state_.news + report.weights;
  }
  if (has_news) {
    std::uint64_t const skipped = group_.sum(piece_.faults.size());
    state_.bad_lines += skipped;
    if (!quietly) notices_.tell_of_lines(piece_, skipped, rules_.rejected);
  }
  bool const at_limit = state_.position == rules_.limit;
  if (at_limit || failing_) state_.clock = clock_at(state_.position);
  if (has_steps()) share_steps();
  over_ = !failing_ && (exhausted || at_limit);
  if (over_ && !at_limit) {
    group_.together([&] {
      if (group_.is_root()) source_->reader()->check_complete(records_);
    });
  }
  state_.route_seconds += watch.lap();
}

void Feed::move_offsets(std::uint64_t lines) {
  for (auto const& [key, offset] : source_->reader()->offsets_after(lines))
    state_.offsets[key] = moved_offsets_[key] = offset;
}

void Feed::share_steps() {
  steps_.clear();
  for (std::size_t const place : step_places_) {
    if (place < size_) steps_.push_back(base_ + (place + 1));
  }
  steps_ = group_.gather_everywhere(steps_);
}

Position Feed::next_step(Position position) const {
  auto const next = std::ranges::upper_bound(steps_, position);
  return next == steps_.end() ? kEndless : *next;
}

void Feed::cut_at_fault() {
  bool const skips = rules_.options.skip_bad_lines.value_or(is_live() && !rules_.is_graph);
  auto const stops = [&](Fault const& fault) {
    return fault.kind == Fault::Kind::fatal ||
           (fault.kind == Fault::Kind::wild && rules_.options.skip_bad_lines == false) ||
           (fault.kind == Fault::Kind::bad_line && !skips);
  };
  auto const first = std::ranges::find_if(piece_.faults, stops);
  stop_.reset();
  if (first == piece_.faults.end()) return;
  stop_ = *first;
  piece_.faults.erase(first, piece_.faults.end());
  piece_.cut(stop_->changes_before);
}

Feed::Report Feed::report_on_piece() const {
  bool const has_weights = !piece_.block.weights.empty();
  bool const has_events =
      rules_.watches_events && std::ranges::any_of(piece_.block.changes, &Change::is_event);
  bool const has_weight_column = reading_ && reading_->columns.weight != Reading::Columns::kNone &&
                                 !reading_->columns.is_later_key(reading_->columns.weight);
  bool const are_weighted = has_events && (has_weights || (!state_.news.events && has_weight_column));
  return {piece_.block.changes.size(),
          piece_.lines,
          piece_.records,
          piece_.left_out,
          piece_.latest_time(),
          piece_.last,
          stop_.has_value(),
          !piece_.faults.empty() || !piece_.notices.empty(),
          {has_weights, has_events, are_weighted}};
}

// Either every rank reads, or rank 0 alone; and then a piece costs one report, however many ranks there are.
std::vector<Feed::Report> Feed::share_reports() {
  std::vector<Report> reports;
  if (source_->reader() != nullptr) reports.push_back(report_on_piece());
  reports = group_.gather_everywhere(reports);
  reports.resize(group_.size());
  return reports;
}

// A rank that gets a change needs the clock before it, which lines that it never sees may have moved.
void Feed::stamp_clocks(double clock) {
  clocks_.take(base_, size_, piece_.block.times, clock);
  if (rules_.options.window) clocks_.list(piece_.block.changes.size(), piece_.block.clocks);
}

void Feed::take_fingerprints() {
  if (rules_.options.checkpoint.empty()) return;
  fingerprint_terms(piece_.block, base_, rules_.delivers_times, fingerprints_);
  for (std::uint64_t& term : fingerprints_) state_.fingerprint += std::exchange(term, state_.fingerprint);
}

// How many changes of this rank's piece there are up to `position`.
std::size_t Feed::mine_until(Position position) const {
  return position > base_ ? std::min<std::uint64_t>(position - base_, size_) : 0;
}

double Feed::clock_at(Position position, std::uint64_t batch) {
  bool const is_known = position == state_.position || clocks_.before().clock == state_.clock;
  return is_known ? state_.clock : clocks_.at(position, batch);
}

Bookmark Feed::bookmark_at(Position position) {
  std::size_t const mine = mine_until(position);
  std::uint64_t const fingerprint =
      group_.sum(mine < fingerprints_.size() ? fingerprints_[mine] : state_.fingerprint);
  return {position, fingerprint, clock_at(position), state_.bad_lines};
}

}  // namespace freshet
