#include "console.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "text.hpp"

namespace freshet {
namespace {

constexpr double kRedrawEvery = 0.1;
constexpr std::size_t kLeadersShown = 5;

std::string place(Position position, std::optional<double> clock) {
  return grouped(number(position)) + (clock ? fmt::format(" ({})", date(*clock)) : "");
}

std::string describe(Fact const& fact) {
  if (auto const* const value = std::get_if<double>(&fact)) return fmt::format("{:.6g}", *value);
  if (auto const* const count = std::get_if<std::int64_t>(&fact)) return grouped(*count);
  if (auto const* const text = std::get_if<std::string>(&fact)) return printable(*text);
  if (auto const* const flag = std::get_if<bool>(&fact)) return *flag ? "yes" : "no";
  if (auto const* const numbers = std::get_if<std::vector<std::int64_t>>(&fact))
    return grouped(numbers->size());
  auto const& names = std::get<std::vector<std::string>>(fact);
  return names.size() == 1 ? printable(names[0]) : fmt::format("{} vertices", grouped(names.size()));
}

std::string describe(Reading const& reading) {
  return fmt::format("Reading  {}: {}\n", printable(reading.source), printable(reading.spelling()));
}

std::string describe(Leaders const& leaders) {
  if (leaders.rows.empty()) return {};
  std::vector<std::vector<std::string>> rows{leaders.header};
  rows.insert(rows.end(), leaders.rows.begin(),
              leaders.rows.begin() + std::min(kLeadersShown, leaders.rows.size()));
  std::vector<std::size_t> widths(leaders.header.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      std::string& cell = rows[row][column];
      std::string const title = row > 0 ? leaders.header[column] : "";
      double const value = std::strtod(cell.c_str(), nullptr);
      cell = title == "score" || title == "clustering" ? fmt::format("{:.6g}", value)
             : title == "since" || title == "until"    ? date(value)
                                                       : printable(cell);
      widths[column] = std::max(widths[column], cell.size());
    }
  }
  std::string text;
  for (auto const& row : rows) {
    text += "  ";
    for (std::size_t column = 0; column < widths.size(); ++column) {
      text += fmt::format("  {:<{}}", row[column], column + 1 < widths.size() ? widths[column] : 0);
    }
    text += '\n';
  }
  return text;
}

std::string describe(ResultEvent const& result) {
  std::vector<std::string> facts;
  for (auto const& [key, fact] : result.facts) {
    constexpr std::array kLeftOut{"every", "top", "tol", "learns_since", "merged", "split", "step_start"};
    if (std::ranges::count(kLeftOut, key) == 0) facts.push_back(fmt::format("{} {}", key, describe(fact)));
  }
  return fmt::format(
      "\n{} ({}): {}, the last at position {} in {}\n{}{}", result.analysis, name_of(result.mode),
      counted(result.round + 1, "round"), place(result.first, result.clock), duration(result.seconds),
      facts.empty() ? "" : fmt::format("  {}\n", fmt::join(facts, ", ")), describe(result.leaders));
}

std::string describe(AlertEvent const& alert) {
  std::string path = alert.path.empty() ? "" : fmt::format(", {}", fmt::join(alert.path, " > "));
  if (!alert.weights.empty()) path += fmt::format(", with weights {:.12g}", fmt::join(alert.weights, ", "));
  return fmt::format("{} at position {}: {}\n", alert.analysis, place(alert.position, alert.clock),
                     printable(fmt::format("{} {}{}", alert.vertex, alert.details.words, path)));
}

std::string describe(Summary const& summary, bool directed, int ranks) {
  std::string text = fmt::format("Graph    {} {}, {}, {}, on {} in {}B\n", grouped(summary.vertices.sum),
                                 summary.vertices.sum == 1 ? "vertex" : "vertices",
                                 counted(summary.edges.sum, "edge"), directed ? "directed" : "undirected",
                                 counted(ranks, "rank"), scaled(static_cast<double>(summary.peak_bytes.sum)));
  Counts const& counts = summary.counts;
  if (summary.ingest_seconds > 0) {
    text += fmt::format(
        "Stream   {} in {}\n         {} inserted, {} deleted, {} expired, {} repeated, {} absent, {}{}\n",
        counted(number(summary.position), "change"), duration(summary.ingest_seconds),
        grouped(counts.inserted), grouped(counts.deleted), grouped(counts.expired), grouped(counts.repeated),
        grouped(counts.absent), counted(counts.loops, "loop"),
        counts.ticks > 0 ? ", " + counted(counts.ticks, "tick") : "");
  }
  if (summary.clock) text += fmt::format("Clock    {}\n", date(*summary.clock));
  if (!summary.doubt.empty()) text += fmt::format("Doubt    {}\n", summary.doubt);
  if (counts.late > 0)
    text += fmt::format("Late     {}, too old for the window\n", counted(counts.late, "line"));
  if (summary.bad_lines > 0) text += fmt::format("Skipped  {}\n", counted(summary.bad_lines, "bad line"));
  return text;
}

}  // namespace

Console::Followed& Console::followed(std::string const& label) {
  return *std::ranges::find(analyses_, label, &Followed::label);
}

std::string Console::show(Event const& event) {
  if (auto const* const start = std::get_if<StartEvent>(&event)) {
    for (std::string const& label : start->labels) analyses_.push_back({label});
    ranks_ = start->ranks;
    directed_ = start->directed;
    ingest_.position = resumed_ = start->position;
    checkpoint_ = start->options.checkpoint;
    std::string text =
        start->http.empty()
            ? ""
            : fmt::format("Serving  http://{0}/status, and a live page at http://{0}/\n", start->http);
    for (Reading const& source : start->sources) text += describe(source);
    if (!text.empty()) return text;
  } else if (auto const* const ingest = std::get_if<IngestEvent>(&event)) {
    if (ingest->time - ingest_.time < kRedrawEvery / 2) return {};
    rate_ = static_cast<double>(ingest->position - ingest_.position) / (ingest->time - ingest_.time);
    ingest_ = *ingest;
    now_ = ingest->time;
  } else if (auto const* const result = std::get_if<ResultEvent>(&event)) {
    followed(result->analysis).latest = *result;
    now_ = std::max(now_, result->start + result->seconds);
  } else if (auto const* const alert = std::get_if<AlertEvent>(&event)) {
    return alert->initial ? "" : clear() + describe(*alert);
  } else if (auto const* const notice = std::get_if<NoticeEvent>(&event)) {
    if (notice->source) return clear() + describe(*notice->source);
    std::erase_if(analyses_, [&](Followed const& analysis) { return analysis.label == notice->removed; });
    if (!notice->added.empty()) analyses_.push_back({notice->added});
  } else if (auto const* const trouble = std::get_if<TroubleEvent>(&event)) {
    followed(trouble->analysis).failed = trouble->kind == TroubleEvent::Kind::error;
  } else if (auto const* const summary = std::get_if<Summary>(&event)) {
    std::string text = clear() + describe(*summary, directed_, ranks_) + history(*summary);
    for (Followed const& analysis : analyses_) {
      if (analysis.failed) text += fmt::format("\n{}: failed\n", analysis.label);
      if (analysis.latest && !analysis.failed) text += describe(*analysis.latest);
    }
    return text;
  }
  return redraw();
}

// Where the run began and ended, if that is not where its inputs do.
std::string Console::history(Summary const& summary) const {
  std::string text;
  std::string const end = grouped(number(summary.position));
  if (resumed_ != Position{}) text += fmt::format("Resumed  at position {}\n", grouped(number(resumed_)));
  if (!checkpoint_.empty()) {
    text += fmt::format("Saved    position {} in {}{}\n", end, printable(checkpoint_),
                        summary.stopped ? "; add --resume to go on" : "");
  } else if (summary.stopped) {
    text += fmt::format("Stopped  at position {}\n", end);
  }
  return text;
}

std::string Console::clear() {
  std::size_t const lines = std::exchange(lines_drawn_, 0);
  return lines == 0 ? "" : fmt::format("\033[{}A\033[J", lines);
}

std::string Console::redraw() {
  if (!width_ || now_ - drawn_at_ < kRedrawEvery / 2) return {};
  drawn_at_ = now_;
  std::vector<std::string> lines{
      fmt::format("position {}   {}changes/s   lag {}", place(ingest_.position, ingest_.clock),
                  scaled(rate_) + (rate_ < 999.5 ? "" : " "), duration(ingest_.lag))};
  for (Followed const& analysis : analyses_)
    lines.push_back(fmt::format("  {:<14} {}", analysis.label, freshness(analysis)));
  std::string text = clear();
  for (std::string const& line : lines) text += line.substr(0, *width_ - 1) + '\n';
  lines_drawn_ = lines.size();
  return text;
}

std::string Console::freshness(Followed const& analysis) const {
  if (analysis.failed) return "failed";
  if (!analysis.latest) return "first round under way";
  ResultEvent const& result = *analysis.latest;
  return fmt::format("round {:<7} {} behind, took {}", grouped(result.round),
                     counted(std::max(ingest_.position, result.first) - result.first, "change"),
                     duration(result.seconds));
}

}  // namespace freshet
