#include "engine/feed.hpp"

#include <fmt/core.h>

#include "base/stopwatch.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kSkipsShown = 5;

}  // namespace

// What every rank learns of each rank's piece.
struct Feed::Report {
  std::uint64_t changes;
  std::uint64_t lines;
  std::uint64_t records;
  double clock;
  bool last;
  bool stops;
  bool has_news;  // notices, or lines to skip
};

Feed::Feed(Group& group, SharedSource const& source, Rules const& rules, FeedState& state, Publisher& publisher)
    : group_(group), source_(source), rules_(rules), state_(state), publisher_(publisher), router_(group) {
  over_ = state.position >= rules.limit;
}

void Feed::next(Take take) {
  if (failing_) {
    group_.together([&] {
      if (!failure_.empty()) throw Error(failure_);
    });
  }
  Stopwatch watch;
  if (source_.reader() != nullptr) {
    source_.reader()->read(piece_);
  } else {
    piece_ = {.last = true};
  }
  cut_at_fault();
  state_.parse_seconds += watch.lap();

  // Numbers the changes and the lines by a prefix sum, which ends at a fault or at the limit.
  std::vector<Report> const reports = group_.gather_everywhere(std::vector{report_on_piece()});
  PerRank<Position> bases(group_.size());
  std::uint64_t my_lines_before = 0;
  clock_before_ = state_.clock;
  bool exhausted = true;
  bool has_news = false;
  for (Rank const rank : group_.ranks()) {
    Report const& report = reports[number(rank)];
    std::uint64_t const room = failing_ ? 0 : rules_.limit - state_.position;
    std::uint64_t const kept = std::min(report.changes, room);
    bool const stops = report.stops && kept < room;
    if (rank == group_.rank()) {
      if (kept == room) cut(kept);
      if (stops) failure_ = describe(*stop_, lines_);
      my_lines_before = lines_;
      base_ = state_.position;
      stamp_clocks(state_.clock);
    }
    bases[rank] = state_.position;
    state_.position = state_.position + kept;
    state_.clock = std::max(state_.clock, report.clock);
    lines_ += report.lines;
    records_ += report.records;
    failing_ |= stops;
    exhausted &= report.last;
    has_news |= report.has_news;
  }
  if (has_news) share_notices(my_lines_before);
  bool const at_limit = state_.position == rules_.limit;
  if (rules_.timed && (at_limit || failing_)) state_.clock = clock_at(state_.position);
  over_ = !failing_ && (exhausted || at_limit);
  if (over_ && !at_limit) {
    group_.together([&] {
      if (group_.is_root()) source_.reader()->check_complete(records_);
    });
  }
  if (state_.position == bases[kRoot]) return;

  PerRank<ChangeBlock> const& blocks = router_.route(piece_.block);
  state_.route_seconds += watch.lap();
  for (Rank const from : group_.ranks()) take(blocks[from], bases[from]);
}

void Feed::cut_at_fault() {
  auto const stops = [&](Fault const& fault) {
    return fault.kind == Fault::Kind::fatal || (fault.kind == Fault::Kind::bad_line && !rules_.skip_bad_lines);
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
  std::erase_if(piece_.faults, [&](Fault const& fault) { return fault.changes_before >= changes; });
}

Feed::Report Feed::report_on_piece() const {
  double clock = kNoClock;
  for (double const time : piece_.block.times) {
    if (time != kNoTime) clock = std::max(clock, time);
  }
  return {piece_.block.changes.size(), piece_.lines, piece_.records, clock, piece_.last, stop_.has_value(),
          !piece_.faults.empty() || !piece_.notices.empty()};
}

std::string Feed::describe(Fault const& fault, std::uint64_t lines_before) const {
  if (fault.line == 0) return fmt::format("{}: {}", source_.name(), fault.cause);
  return fmt::format("{}, line {}: {}", source_.name(), lines_before + fault.line, fault.cause);
}

// Counts the skipped lines, and has rank 0 tell of the first few and of each notice once.
void Feed::share_notices(std::uint64_t lines_before) {
  std::vector<char> texts;  // each is a letter for its kind, the text, and a zero
  auto const add = [&](char kind, std::string const& text) {
    texts.push_back(kind);
    texts.insert(texts.end(), text.c_str(), text.c_str() + std::strlen(text.c_str()) + 1);
  };
  for (std::string const& notice : piece_.notices) add('n', fmt::format("{}: {}", source_.name(), notice));
  for (std::size_t i = 0; i < std::min<std::size_t>(piece_.faults.size(), kSkipsShown + 1); ++i) {
    add('s', "skipped " + describe(piece_.faults[i], lines_before));
  }
  state_.bad_lines += group_.sum(piece_.faults.size());

  texts = group_.gather_at_root(std::move(texts));
  for (std::size_t at = 0; at < texts.size(); at += std::strlen(&texts[at]) + 1) {
    std::string text = &texts[at + 1];
    if (texts[at] == 's' && ++skipped_ > kSkipsShown) {
      text = fmt::format("{}: further bad lines are only counted", source_.name());
    }
    if (noticed_.insert(text).second) publisher_.publish(NoticeEvent{text});
  }
}

// A rank that gets a change needs the clock before it, which lines that it never sees may have moved.
void Feed::stamp_clocks(double clock) {
  if (!rules_.timed) return;
  ChangeBlock& block = piece_.block;
  block.clocks.clear();
  clocks_.clear();
  for (std::size_t i = 0; i < block.changes.size(); ++i) {
    block.clocks.push_back(clock);
    if (!block.times.empty() && block.times[i] != kNoTime) clock = std::max(clock, block.times[i]);
    clocks_.push_back(clock);
  }
}

double Feed::clock_at(Position position) {
  std::uint64_t const mine = position > base_ ? std::min<std::uint64_t>(position - base_, clocks_.size()) : 0;
  return group_.max(mine > 0 ? clocks_[mine - 1] : clock_before_);
}

}  // namespace freshet
