#include "engine/sources/file_order.hpp"

#include <ctime>

#include "base/fork_join.hpp"
#include "io/order/merged_files.hpp"
#include "io/order/time_survey.hpp"

namespace freshet {
namespace {

// Takes in the times of the lines after the first `known`. Returns how many lines the file has.
std::uint64_t survey_file(Group& group, SharedSource const& source, std::uint64_t known, TimeSteps& steps,
                          ExtremeTimes& extremes) {
  struct Extent {
    std::uint64_t lines;
    bool is_last;
  };
  std::uint64_t lines = 0;
  Piece piece{.last = true};
  std::vector<double> times;
  for (bool is_over = false; !is_over;) {
    if (source.reader() != nullptr) source.reader()->read(piece);
    std::uint64_t before = 0;
    is_over = true;
    for (int rank = 0;
         Extent const extent : group.gather_everywhere(std::vector{Extent{piece.lines, piece.last}})) {
      if (rank++ == number(group.rank())) before = lines;
      lines += extent.lines;
      is_over &= extent.is_last;
    }
    times.clear();
    for (std::size_t i = 0; i < piece.block.times.size(); ++i) {
      if (piece.block.times[i] != kNoTime && before + piece.change_lines[i] > known)
        times.push_back(piece.block.times[i]);
    }
    extremes.add(times);
    for (TimeSteps const& part : group.gather_everywhere(std::vector{TimeSteps::of(times)}))
      steps.append(part);
  }
  return lines;
}

}  // namespace

void plan_file_order(Group& group, RunOptions const& options, std::size_t count, std::span<Reading> readings,
                     bool may_sort, FunctionRef<std::unique_ptr<SharedSource>(std::size_t)> open) {
  ForkJoin parsers(options.writers);
  TimeSurvey survey;
  ExtremeTimes extremes;
  std::vector<std::uint64_t> ends;
  for (std::size_t i = 0; i < count; ++i) {
    std::uint64_t const known =
        group.from_root(readings.empty() || readings[i].spans.empty() ? 0 : readings[i].spans.back().end);
    std::unique_ptr<SharedSource> const source = open(i);
    source->parse_on(parsers);
    TimeSteps steps;
    ends.push_back(survey_file(group, *source, known, steps, extremes));
    survey.all.append(steps);
    survey.within_files.rises += steps.rises;
    survey.within_files.falls += steps.falls;
  }
  ExtremeTimes of_all_ranks;
  of_all_ranks.add(group.gather_at_root(extremes.sorted()));
  if (!group.is_root()) return;
  survey.extremes = of_all_ranks.sorted();

  Reading::Span span{.is_sorted = may_sort && survey.all.falls > 0};
  if (auto const reach = options.window ? options.window : options.step; reach || options.max_time_jump)
    survey.find_wild(span, reach.value_or(0), options.max_time_jump, static_cast<double>(std::time(nullptr)));
  for (Reading const& reading : readings)
    span.number = std::max(span.number, reading.spans.empty() ? 0 : reading.spans.back().number + 1);
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<Reading::Span>& spans = readings[i].spans;
    span.end = ends[i];
    if (!spans.empty() && spans.back().end >= span.end) {
      spans.back().end = span.end;  // a bad line may have been taken out
    } else if (!readings[i].is_provisional) {
      spans.push_back(span);
    }
  }
  // Files that stay in order need one span, however often they grow.
  if (needs_merging(readings)) return;
  for (Reading& reading : readings) {
    if (!reading.spans.empty()) reading.spans = {{.end = reading.spans.back().end}};
  }
}

}  // namespace freshet
