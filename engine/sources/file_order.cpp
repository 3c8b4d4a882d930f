#include "engine/sources/file_order.hpp"

#include <ctime>

#include "base/fork_join.hpp"
#include "io/order/merged_files.hpp"
#include "io/order/time_survey.hpp"

namespace freshet {
namespace {

// What the ranks' pieces of one file add up to.
struct FileTimes {
  std::uint64_t lines = 0;
  TimeSteps known;  // within its spans
  TimeSteps fresh;
};

FileTimes survey_file(Group& group, SharedSource const& source, std::vector<Reading::Span> const& spans,
                      ExtremeTimes& extremes) {
  struct Extent {
    std::uint64_t lines;
    bool is_last;
  };
  FileTimes found;
  Piece piece{.last = true};
  auto span = spans.begin();
  std::vector<double> times;
  for (bool is_over = false; !is_over;) {
    if (source.reader() != nullptr) source.reader()->read(piece);
    std::uint64_t before = 0;
    is_over = true;
    for (int rank = 0;
         Extent const extent : group.gather_everywhere(std::vector{Extent{piece.lines, piece.last}})) {
      if (rank++ == number(group.rank())) before = found.lines;
      found.lines += extent.lines;
      is_over &= extent.is_last;
    }
    times.clear();
    std::size_t known = 0;
    for (std::size_t i = 0; i < piece.block.times.size(); ++i) {
      double const time = piece.block.times[i];
      while (span != spans.end() && span->end < before + piece.change_lines[i]) ++span;
      if (time == kNoTime || (span != spans.end() && (time < span->earliest || time > span->latest)))
        continue;
      times.push_back(time);
      if (span != spans.end()) ++known;
    }
    extremes.add(times);
    FileTimes const mine{0, TimeSteps::of(std::span(times).first(known)),
                         TimeSteps::of(std::span(times).subspan(known))};
    for (FileTimes const& part : group.gather_everywhere(std::vector{mine})) {
      found.known.append(part.known);
      found.fresh.append(part.fresh);
    }
  }
  return found;
}

}  // namespace

void plan_file_order(Group& group, RunOptions const& options, std::size_t count, std::span<Reading> readings,
                     bool may_sort, std::optional<double> reach,
                     FunctionRef<std::unique_ptr<SharedSource>(std::size_t)> open) {
  ForkJoin parsers(options.writers);
  TimeSurvey survey;
  ExtremeTimes extremes;
  std::vector<std::uint64_t> ends;
  for (std::size_t i = 0; i < count; ++i) {
    auto const spans =
        group.gather_everywhere(readings.empty() ? std::vector<Reading::Span>() : readings[i].spans);
    std::unique_ptr<SharedSource> const source = open(i);
    source->parse_on(parsers);
    FileTimes const found = survey_file(group, *source, spans, extremes);
    ends.push_back(found.lines);
    survey.count += found.known.count + found.fresh.count;
    survey.fresh.append(found.fresh);
    TimeSteps steps{.count = found.known.count, .last = found.known.last};
    steps.append(found.fresh);
    survey.within_files.rises += steps.rises;
    survey.within_files.falls += steps.falls;
  }
  ExtremeTimes of_all_ranks;
  of_all_ranks.add(group.gather_at_root(extremes.sorted()));
  if (!group.is_root()) return;
  survey.extremes = of_all_ranks.sorted();

  Reading::Span span{.is_sorted = may_sort && survey.fresh.falls > 0};
  if (reach || options.max_time_jump)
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
