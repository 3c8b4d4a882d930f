#include "engine/ingest/feed.hpp"

#include <fmt/format.h>

#include "engine/ingest/steps.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kSkipsShown = 5;

// On rank 0, those of all ranks.
std::vector<std::string> gather_texts(Group& group, std::vector<std::string> const& texts) {
  std::vector<char> joined;  // each ends with a zero
  for (std::string const& text : texts)
    joined.insert(joined.end(), text.c_str(), text.c_str() + std::strlen(text.c_str()) + 1);
  joined = group.gather_at_root(std::move(joined));
  std::vector<std::string> all;
  for (std::size_t at = 0; at < joined.size(); at += all.back().size() + 1) all.emplace_back(&joined[at]);
  return all;
}

}  // namespace

// What every rank learns of each rank's piece. The defaults are those of a rank that does not read.
struct Feed::Report {
  std::uint64_t changes = 0;
  std::uint64_t lines = 0;
  std::uint64_t records = 0;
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
  if (rules_.file_limits.bounds_total) defuse_weights();
  state_.bad_lines = bad_lines;
  source_->set_clock(state_.clock);
}

void Feed::deliver(Take take, bool quietly) {
  if (rules_.needs_times && !quietly) tell_of_times();
  if (state_.position == bases_[kRoot]) return;
  if (!rules_.delivers_times) piece_.block.times.clear();
  Stopwatch const watch;
  PerRank<ChangeBlock> const& blocks = router_.route(piece_.block);
  state_.route_seconds += watch.seconds();
  for (Rank const from : group_.ranks()) take(blocks[from], bases_[from]);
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
  state_.clock = group_.max(latest_time());
}

// Where the pieces of the lower ranks leave the clock.
double Feed::clock_before_mine() {
  std::vector<double> latest = group_.gather_everywhere(std::vector{latest_time()});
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
  bool const ticks = ticks_due_ > 0;
  WeightLimits const limits = piece_.limits =
      is_live() && !rules_.is_graph ? rules_.live_limits : rules_.file_limits;
  if (ticks) {
    make_ticks();
  } else if (source_->reader() != nullptr) {
    source_->reader()->read(piece_);
  } else {
    piece_ = {.last = true};
  }
  state_.parse_seconds += watch.seconds();
  if (std::optional<Reading> reading = has_told_reading_ ? std::nullopt : source_->reading()) {
    has_told_reading_ = true;
    reading->directed = rules_.directed;
    publisher_.publish(
        NoticeEvent{.message = describe(0, "read as " + reading->spelling()), .source = reading});
  }
  limits.bounds_total ? settle_weights() : state_.heavy.settle(piece_);
  cut_at_fault();
  if (rules_.step) step_places_ = add_step_ticks(piece_, clock_before_mine(), *rules_.step, rules_.window);
  number_piece(quietly);
  if (ticks) source_->set_clock(state_.clock);
  if (!ticks && rules_.tick && is_live()) count_ticks(watch);
}

void Feed::make_ticks() {
  piece_.clear();
  double time = state_.clock;
  for (; ticks_due_ > 0; --ticks_due_) {
    if (!group_.is_root()) continue;
    piece_.block.changes.push_back({.op = Op::tick});
    piece_.block.times.push_back(time += rules_.tick.value());
  }
}

// After a read. Only a source that has just been found silent gets ticks, so a stalled run makes none.
void Feed::count_ticks(Stopwatch const& since_asking) {
  constexpr double kMostAtOnce = 1024;
  if (state_.position > base() || state_.clock == kNoClock || failing_) return silence_.reset();
  if (!silence_) silence_ = since_asking, ticks_in_silence_ = 0;
  double const owed = silence_->seconds() / rules_.tick.value() - static_cast<double>(ticks_in_silence_);
  ticks_due_ = group_.from_root(static_cast<std::uint64_t>(std::clamp(owed, 0.0, kMostAtOnce)));
  ticks_in_silence_ += ticks_due_;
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
      if (kept == room) cut(kept);
      lines_before_ = lines_;
      if (stops) failure_ = describe(stop_->line, stop_->cause);
      if (stops && stop_->kind == Fault::Kind::bad_line)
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
    failing_ |= stops;
    exhausted &= report.last;
    has_news |= report.has_news;
    state_.news = state_.news + report.weights;
  }
  if (has_news) share_notices(quietly);
  bool const at_limit = state_.position == rules_.limit;
  if (at_limit || failing_) state_.clock = clock_at(state_.position);
  if (rules_.step) share_steps();
  over_ = !failing_ && (exhausted || at_limit);
  if (over_ && !at_limit) {
    group_.together([&] {
      if (group_.is_root()) source_->reader()->check_complete(records_);
    });
  }
  state_.route_seconds += watch.lap();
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

// Whether a heavy line stays depends on those of the lower ranks, so every rank goes through them all.
void Feed::settle_weights() {
  struct Heavy {
    Rank rank;
    double total;
  };
  std::vector<Heavy> lines;
  for (Fault const& fault : piece_.faults) {
    if (fault.kind == Fault::Kind::doubtful && fault.cause.empty())
      lines.push_back({group_.rank(), fault.heavy});
  }
  lines = group_.gather_everywhere(lines);
  auto line = lines.begin();
  for (; line != lines.end() && line->rank < group_.rank(); ++line) state_.heavy.admit(line->total);
  state_.heavy.settle(piece_);
  for (; line != lines.end(); ++line) {
    if (line->rank != group_.rank()) state_.heavy.admit(line->total);
  }
}

// A journal of format 1 may hold a weight that overflows a sum. Its change has a position, so it stays, with
// none.
void Feed::defuse_weights() {
  for (double& weight : piece_.block.weights) {
    if (!state_.heavy.admit(WeightLimits::heavy_part(weight))) weight = 0;
  }
  state_.heavy.raise_to(group_.from_root(state_.heavy.value()));
}

void Feed::cut_at_fault() {
  bool const skips = rules_.skip_bad_lines.value_or(is_live() && !rules_.is_graph);
  auto const stops = [&](Fault const& fault) {
    return fault.kind == Fault::Kind::fatal || (fault.kind == Fault::Kind::bad_line && !skips);
  };
  auto const first = std::ranges::find_if(piece_.faults, stops);
  stop_.reset();
  if (first == piece_.faults.end()) return;
  stop_ = *first;
  piece_.faults.erase(first, piece_.faults.end());
  cut(stop_->changes_before);
}

// Keeps this many changes, and the faults before the last of them.
void Feed::cut(std::uint64_t changes) {
  ChangeBlock& block = piece_.block;
  block.changes.resize(changes);
  if (!block.weights.empty()) block.weights.resize(changes);
  if (!block.times.empty()) block.times.resize(changes);
  auto const is_cut = [&](auto const& about_line) { return about_line.changes_before >= changes; };
  std::erase_if(piece_.faults, is_cut);
  std::erase_if(piece_.line_notices, is_cut);
}

double Feed::latest_time() const {
  double clock = kNoClock;
  for (double const time : piece_.block.times) {
    if (time != kNoTime) clock = std::max(clock, time);
  }
  return clock;
}

Feed::Report Feed::report_on_piece() const {
  bool const has_weights = !piece_.block.weights.empty();
  bool const has_events =
      rules_.watches_events && std::ranges::any_of(piece_.block.changes, &Change::is_event);
  auto const has_weight_column = [&] {
    std::optional<Reading> const reading = source_->reading();
    return reading && std::ranges::count(reading->columns, "weight",
                                         [](auto const& column) { return column.first; }) > 0;
  };
  bool const are_weighted = has_events && (has_weights || (!state_.news.events && has_weight_column()));
  return {piece_.block.changes.size(),
          piece_.lines,
          piece_.records,
          latest_time(),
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

// `line` is within this rank's piece, or 0 if none is to blame.
std::string Feed::describe(std::uint64_t line, std::string const& what) const {
  if (line == 0) return fmt::format("{}: {}", source_->name(), what);
  return fmt::format("{}, line {}: {}", source_->name(), lines_before_ + line, what);
}

// Counts the skipped lines, and has rank 0 tell of the first few and of each notice once.
void Feed::share_notices(bool quietly) {
  std::vector<std::string> notices;
  std::vector<std::string> skips;
  for (std::string const& notice : piece_.notices) notices.push_back(describe(0, notice));
  for (std::size_t i = 0; i < piece_.faults.size() && skipped_ + i <= kSkipsShown; ++i) {
    skips.push_back("skipped " + describe(piece_.faults[i].line, piece_.faults[i].cause));
  }
  std::uint64_t const skipped = group_.sum(piece_.faults.size());
  state_.bad_lines += skipped;
  if (quietly) return;

  std::uint64_t shown = std::exchange(skipped_, skipped_ + skipped);
  notices = gather_texts(group_, notices);
  std::vector<char> lines;
  for (Fault const& fault : piece_.faults) {
    lines.insert(lines.end(), fault.text.begin(), fault.text.end());
    lines.push_back('\n');
  }
  lines = group_.gather_at_root(std::move(lines));
  if (rules_.rejected != nullptr) {
    if (auto full = rules_.rejected->add({lines.data(), lines.size()})) notices.push_back(std::move(*full));
  }
  for (std::string const& skip : gather_texts(group_, skips))
    notices.push_back(++shown <= kSkipsShown ? skip : describe(0, "further bad lines are only counted"));
  for (std::string const& notice : notices) {
    if (noticed_.insert(notice).second) publisher_.publish(NoticeEvent{notice});
  }
}

// About the changes that are next to be delivered.
void Feed::tell_of_times() {
  std::vector<std::string> notices;
  for (LineNotice const& notice : piece_.line_notices) notices.push_back(describe(notice.line, notice.text));
  if (rules_.window) {
    if (!clock_watch_) {
      double const inherited = clock_at(bases_[kRoot]);
      clock_watch_.emplace(*rules_.window, group_.is_root() ? inherited : kNoClock);
    }
    auto const place = [&](std::size_t i) {
      return i < piece_.change_lines.size()
                 ? describe(piece_.change_lines[i], "")
                 : fmt::format("change {}: ", number(bases_[group_.rank()]) + i + 1);
    };
    clock_watch_->look(piece_.block, place, notices);
  }
  for (std::string const& notice : gather_texts(group_, notices)) publisher_.offer(NoticeEvent{notice});
}

// A rank that gets a change needs the clock before it, which lines that it never sees may have moved.
void Feed::stamp_clocks(double clock) {
  clocks_.take(base_, size_, piece_.block.times, clock);
  if (rules_.window) clocks_.list(piece_.block.changes.size(), piece_.block.clocks);
}

void Feed::take_fingerprints() {
  if (!rules_.fingerprinted) return;
  fingerprints_.clear();
  for (std::size_t i = 0; i < size_; ++i) {
    fingerprints_.push_back(state_.fingerprint);
    state_.fingerprint += fingerprint_term(piece_.block, i, base_ + (i + 1), rules_.delivers_times);
  }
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
