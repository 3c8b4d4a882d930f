#include "io/jump_guard.hpp"

#include <cmath>
#include <ctime>
#include <utility>

#include <fmt/format.h>

#include "base/stopwatch.hpp"
#include "io/formats/format.hpp"
#include "io/transport/lines.hpp"

namespace freshet {
namespace {

constexpr double kSecondsInMinute = 60;
constexpr double kSecondsInDay = 86400;
constexpr int kLinesToAgree = 16;
constexpr std::uint64_t kMostLinesHeld = 1024;  // with those that have no time

// Changes that are to be bad lines, in order, each with its cause.
using Refusals = std::vector<std::pair<std::size_t, std::string>>;

// Appends the lines of `from` that come after the first `begin`, up to line `end`.
void append_lines(Piece& to, Piece const& from, std::uint64_t begin, std::uint64_t end,
                  Refusals const& refusals = {}, Fault::Kind kind = Fault::Kind::bad_line) {
  ChangeBlock const& block = from.block;
  auto const is_taken = [&](std::uint64_t line) { return line > begin && line <= end; };
  auto const renumbered = [&](std::uint64_t line) { return line == 0 ? 0 : to.lines + line - begin; };
  std::vector<std::string_view> texts;  // of the lines, from 0
  for (std::string_view rest = from.text; texts.size() < end;) texts.push_back(take_line(rest));
  auto fault = from.faults.begin();
  auto refusal = refusals.begin();
  for (std::size_t i = 0; i <= block.changes.size(); ++i) {
    for (; fault != from.faults.end() && fault->changes_before == i; ++fault) {
      if (fault->line != 0 && !is_taken(fault->line)) continue;
      to.faults.push_back(*fault);
      to.faults.back().line = renumbered(fault->line);
      to.faults.back().changes_before = to.block.changes.size();
    }
    if (i == block.changes.size() || !is_taken(from.change_lines[i])) continue;
    std::uint64_t const line = renumbered(from.change_lines[i]);
    if (refusal != refusals.end() && refusal->first == i) {
      // A line may give both arcs, and its weight may be in doubt.
      if (!to.faults.empty() && to.faults.back().line == line) to.faults.pop_back();
      to.faults.push_back({kind, line, to.block.changes.size(), refusal->second,
                           std::string(texts[from.change_lines[i] - 1])});
      ++refusal;
      continue;
    }
    auto const repacked = [&](PackedName name) { return to.block.texts.pack(block.texts.unpack(name)); };
    Change const& change = block.changes[i];
    add_change(to.block, {repacked(change.source), repacked(change.target), change.op, change.is_event},
               block.weights.empty() ? 1 : block.weights[i], block.times.empty() ? kNoTime : block.times[i]);
    to.change_lines.push_back(static_cast<std::uint32_t>(line));
  }
  level(to.block);
  to.lines += end - begin;
  for (std::string_view const text : std::span(texts).subspan(begin)) to.text.append(text) += '\n';
}

class JumpGuard final : public Source {
 public:
  JumpGuard(std::unique_ptr<Source> source, SourceSpec const& spec)
      : source_(std::move(source)),
        is_bound_given_(spec.max_time_jump.has_value()),
        is_feed_(!is_file(spec.location)),
        most_(spec.max_time_jump.value_or(spec.reach.value_or(0))),
        clock_(spec.clock.value_or(kNoClock)),
        skips_(spec.skips(source_->traits().live)),
        strict_changes_(source_->reading().value_or(Reading{}).changes_without_gaps) {}

  [[nodiscard]] SourceTraits traits() const override { return source_->traits(); }
  [[nodiscard]] std::optional<Reading> reading() const override { return source_->reading(); }
  void divide(Share share) override { source_->divide(share); }  // only one without times is divisible
  void parse_on(ForkJoin& writers) override { source_->parse_on(writers); }
  void keep_pieces_small() override { source_->keep_pieces_small(); }
  void set_clock(double clock) override { clock_ = clock; }
  void go_on_from(Offsets const& offsets) override { source_->go_on_from(offsets); }
  Offsets offsets_after(std::uint64_t lines) override { return source_->offsets_after(lines); }
  void check_complete(std::uint64_t records) const override { source_->check_complete(records); }

  bool release_held() override { return is_released_ = held_.lines > 0; }

  void read(Piece& piece) override {
    is_released_ ? piece.clear() : source_->read(piece);
    bool const silent = piece.lines == 0;
    if (held_.lines > 0) {
      append_lines(held_, piece, 0, piece.lines);
      replace_lines(piece, held_);
    }
    screen(piece);
    delivered_ += piece.block.changes.size();
    if (held_.lines == 0) told_of_wait_ = false;
    if (held_.lines == 0 || !silent || std::exchange(told_of_wait_, true)) return;
    piece.line_notices.push_back(
        {piece.lines + 1, piece.block.changes.size(),
         describe(held_.block.times.front()) + "; the line waits until others agree on such a time"});
  }

 private:
  enum class Jump { wild, real, undecided };

  [[nodiscard]] bool jumps(double time) const { return clock_ != kNoClock && time - clock_ > most_; }
  [[nodiscard]] std::string describe(double time) const {
    if (!is_bound_given_ || clock_ == kNoClock)
      return fmt::format("the time {} is far ahead of those around it", time);
    return fmt::format("the time {} is {} s ahead of the clock, and --max-time-jump allows {} s", time,
                       time - clock_, most_);
  }

  // Empties `lines`.
  static void replace_lines(Piece& piece, Piece& lines) {
    std::swap(piece.block, lines.block);
    piece.faults.swap(lines.faults);
    piece.change_lines.swap(lines.change_lines);
    piece.text.swap(lines.text);
    piece.lines = lines.lines;
    lines.clear();
  }

  void screen(Piece& piece) {
    Refusals refusals;
    std::uint64_t decided = piece.lines;
    for (std::size_t i = 0; i < piece.block.times.size() && decided == piece.lines; ++i) {
      double const time = piece.block.times[i];
      if (time == kNoTime) continue;
      bool const is_first = clock_ == kNoClock && is_feed_;
      if (!is_first && !jumps(time)) {
        if (clock_ != kNoClock) longest_gap_ = std::max(longest_gap_, time - clock_);
        clock_ = std::max(clock_, time);
        ++timed_lines_;
        continue;
      }
      std::size_t const kept = i - refusals.size();
      bool const is_by_data = is_first || !is_bound_given_;
      Jump const jump = is_by_data                                       ? judge_by_data(piece, i)
                        : skips_ && delivered_ + kept >= strict_changes_ ? judge(piece, i)
                                                                         : Jump::wild;
      if (jump == Jump::wild)
        refusals.emplace_back(i,
                              describe(time) + (is_by_data ? "; --max-time-jump sets how far is wild" : ""));
      if (jump == Jump::undecided) decided = piece.change_lines[i] - 1;
      if (jump != Jump::undecided) waiting_.reset();
      if (jump != Jump::real) continue;
      if (!is_first) longest_gap_ = std::max(longest_gap_, time - clock_);
      if (!is_by_data)
        piece.line_notices.push_back({piece.change_lines[i], kept,
                                      fmt::format("{}; but {} lines in a row agree, so the clock moves on",
                                                  describe(time), kLinesToAgree)});
      clock_ = time;
    }
    if (refusals.empty() && decided == piece.lines) return;
    Piece passed;
    append_lines(passed, piece, 0, decided, refusals,
                 is_bound_given_ ? Fault::Kind::bad_line : Fault::Kind::wild);
    if (decided < piece.lines) append_lines(held_, piece, decided, piece.lines);
    replace_lines(piece, passed);
  }

  // By the lines that follow the change `first`.
  [[nodiscard]] Jump judge(Piece const& piece, std::size_t first) const {
    std::vector<std::uint32_t> const& lines = piece.change_lines;
    std::uint64_t const horizon = lines[first] + kMostLinesHeld;
    double latest = piece.block.times[first];
    int agreeing = 1;
    for (std::size_t i = first + 1; i < lines.size() && lines[i] < horizon; ++i) {
      double const time = piece.block.times[i];
      if (time == kNoTime || lines[i] == lines[i - 1]) continue;
      if (!jumps(time) || std::abs(time - latest) > most_) return Jump::wild;
      if (++agreeing == kLinesToAgree) return Jump::real;
      latest = std::max(latest, time);
    }
    return piece.last || is_released_ || piece.lines >= horizon ? Jump::wild : Jump::undecided;
  }

  // The same without a given bound. A line waits for those that follow only if its jump is not ordinary for
  // this feed. The smaller the jump, the more of them must speak against it, and the shorter it waits.
  Jump judge_by_data(Piece const& piece, std::size_t first) {
    constexpr int kLinesToBelieve = 3;
    std::vector<double> const& times = piece.block.times;
    double const time = times[first];
    double before = clock_;  // or else the time of the next line that is behind
    int behind = 0;
    int going_on = 0;  // of those, from where the clock stands
    int along = 0;
    for (std::size_t i = first + 1; i < times.size() && behind + along < kLinesToAgree; ++i) {
      if (times[i] == kNoTime || piece.change_lines[i] == piece.change_lines[first]) continue;
      ++(times[i] < time - most_ ? behind : along);
      if (before == kNoClock && behind > 0) before = times[i];
      going_on += times[i] < time - most_ && times[i] >= before ? 1 : 0;
    }
    auto const now = static_cast<double>(std::time(nullptr));
    double const jump = before == kNoClock ? 0 : time - before;
    bool const leaps_into_future = time > now + kSecondsInDay && before <= now + kSecondsInDay;
    bool const is_far = leaps_into_future || jump > std::max(30 * kSecondsInDay, 10 * longest_gap_);
    bool const is_odd =
        timed_lines_ >= kLinesToAgree && jump > 10 * longest_gap_ && std::abs(time - now) > kSecondsInMinute;
    if (behind > along && (is_far || (is_odd ? going_on >= kLinesToBelieve
                                             : 2 * going_on >= kLinesToAgree && jump > kSecondsInDay)))
      return Jump::wild;
    if (!(is_far || is_odd) || along >= std::max(behind, leaps_into_future ? kLinesToBelieve : 1))
      return Jump::real;

    bool const is_alone_in_future = leaps_into_future && along == 0;
    if (!waiting_) waiting_.emplace();
    bool const is_late = piece.last || is_released_ ||
                         piece.lines >= piece.change_lines[first] + kMostLinesHeld ||
                         (!is_alone_in_future && waiting_->seconds() > (is_far ? 5 : 1));
    if (!is_late) return Jump::undecided;
    return (is_alone_in_future && clock_ != kNoClock) || (going_on > along && jump > kSecondsInDay)
               ? Jump::wild
               : Jump::real;
  }

  std::unique_ptr<Source> source_;
  bool is_bound_given_;
  bool is_feed_;
  double longest_gap_ = 0;  // that was real
  std::int64_t timed_lines_ = 0;
  std::optional<Stopwatch> waiting_;
  double most_;
  double clock_;
  bool skips_;
  std::uint64_t strict_changes_;
  std::uint64_t delivered_ = 0;
  Piece held_;  // from a line that jumps
  bool is_released_ = false;
  bool told_of_wait_ = false;
};

}  // namespace

std::unique_ptr<Source> guard_against_jumps(std::unique_ptr<Source> source, SourceSpec const& spec) {
  return std::make_unique<JumpGuard>(std::move(source), spec);
}

}  // namespace freshet
