#include "engine/sources/steps.hpp"

#include <algorithm>
#include <utility>

#include "io/steps.hpp"

namespace freshet {
namespace {

struct StepTick {
  std::size_t before;  // this change
  double time;
};

std::vector<StepTick> step_ticks_among(std::vector<double> const& times, double clock, StepEnds const& ends,
                                       double window) {
  std::vector<StepTick> ticks;
  double next_end = kNoClock;  // no step ends between the clock and that
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (times[i] == kNoTime || times[i] <= clock) continue;
    double const before = std::exchange(clock, times[i]);
    if (before == kNoClock || clock <= next_end) continue;
    double const near = ends.number_near(before);
    for (double more = 0; more <= ends.most_in_gap(); ++more) {
      double const earlier = std::exchange(next_end, ends.last_of(near + more));
      if (next_end >= clock) break;
      if (next_end < before || (ends.are_of_calendar() && more > 0 && next_end == earlier)) continue;
      ticks.push_back({i, next_end});
      if (!ends.are_of_calendar() && next_end - window >= before) break;
    }
  }
  return ticks;
}

}  // namespace

std::vector<std::size_t> add_step_ticks(Piece& piece, double clock, RunOptions const& options) {
  ChangeBlock& block = piece.block;
  std::vector<StepTick> const ticks =
      step_ticks_among(block.times, clock, StepEnds(options), options.window.value_or(0));
  if (ticks.empty()) return {};
  auto const interleave = [&]<class T>(std::vector<T>& values, auto const& of_tick) {
    if (values.empty()) return;
    std::vector<T> all;
    all.reserve(values.size() + ticks.size());
    auto tick = ticks.begin();
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (; tick != ticks.end() && tick->before == i; ++tick) all.push_back(of_tick(*tick, values[i]));
      all.push_back(values[i]);
    }
    values = std::move(all);
  };
  interleave(block.changes, [](StepTick /*tick*/, Change /*next*/) { return Change{.op = Op::tick}; });
  interleave(block.weights, [](StepTick /*tick*/, double /*next*/) { return 1.0; });
  interleave(block.times, [](StepTick tick, double /*next*/) { return tick.time; });
  interleave(piece.change_lines, [](StepTick /*tick*/, std::uint32_t next) { return next; });
  auto const move_back = [&](auto& about_line) {
    about_line.changes_before +=
        std::ranges::lower_bound(ticks, about_line.changes_before, {}, &StepTick::before) - ticks.begin();
  };
  std::ranges::for_each(piece.faults, move_back);
  std::ranges::for_each(piece.line_notices, move_back);

  std::vector<std::size_t> places;
  places.reserve(ticks.size());
  for (StepTick const& tick : ticks) places.push_back(tick.before + places.size());
  return places;
}

}  // namespace freshet
