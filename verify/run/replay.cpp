#include "verify/run/replay.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/checkpoint/migration.hpp"
#include "io/order/merged_files.hpp"
#include "io/source.hpp"
#include "io/steps.hpp"
#include "verify/reading.hpp"
#include "verify/run/replayed_alerts.hpp"

namespace freshet::verify {
namespace {

// A name under /dev/fd, as a shell's <(...) gives, meant something only to the run's own process.
bool is_fleeting(std::string const& location) {
  std::error_code ignored;
  return location == "-" || location == kPushed || has_many_senders(location) || location == "/dev/stdin" ||
         location.starts_with("/dev/fd/") || location.starts_with("/proc/self/") ||
         std::filesystem::is_other(location, ignored);
}

Edit edit_at(ChangeBlock const& block, std::size_t i) {
  Change const& change = block.changes[i];
  return {change.op,
          block.texts.unpack(change.source).spelling(),
          block.texts.unpack(change.target).spelling(),
          block.weights.empty() ? 1 : block.weights[i],
          block.times.empty() ? kNoTime : block.times[i],
          change.is_event};
}

bool lists_edges(Claim const& claim) { return claim.kind == "subgraph"; }

// Whether that holds for the keys of some analysis whose alerts are checked.
bool some_analysis(Events const& events, bool (*holds)(Claim const&)) {
  auto const for_it = [&](Analysis const& analysis) {
    return !analysis.rounds.empty() && holds(analysis.rounds.front().claim);
  };
  return std::ranges::any_of(events.analyses, for_it) || std::ranges::any_of(events.cut_short, for_it);
}

bool is_ordered(Claim const& claim) { return is_set(claim, "ordered"); }

bool needs_lines(Claim const& claim) { return claim.kind == "bursts" || claim.kind == "features"; }

class Replayer {
 public:
  explicit Replayer(Events const& events)
      : inputs_(events.inputs),
        options_(inputs_.options),
        // A run that finished has read all there was, so more changes than it counted must come to light.
        limit_(events.summary && !events.summary->stopped ? options_.limit : events.furthest),
        replay_{.history = History(Rules{
                    options_.directed == true, window_of(options_), options_.drop_isolated == true, repeat(),
                    some_analysis(events, needs_replay) || some_analysis(events, needs_lines) ||
                        some_analysis(events, lists_edges),
                    some_analysis(events, is_ordered), some_analysis(events, needs_lines)})} {}

  Replay run() && {
    if (!options_.graph.empty() && !read(SourceSpec::Role::graph, {&options_.graph, 1}))
      return std::move(replay_);
    replay_.has_graph = true;
    reset_clock_if_due();
    for (std::span<std::string const> rest = options_.streams; !rest.empty();) {
      std::size_t const before = opened_;
      if (at_limit() || !read(SourceSpec::Role::stream, rest)) return std::move(replay_);
      rest = rest.subspan(opened_ - before);
    }
    replay_.bad_lines = bad_lines_;
    return std::move(replay_);
  }

 private:
  [[nodiscard]] Repeat repeat() const { return options_.repeat.value_or(Repeat::last); }
  [[nodiscard]] bool at_limit() const { return replay_.history.position() == limit_; }

  void reset_clock_if_due() {
    for (ClockReset const& reset : inputs_.clock_resets) {
      if (number(reset.position) == replay_.history.position()) replay_.history.reset_clock(reset.after);
    }
  }

  // The ticks of --step before a line with that time. But for steps of the calendar, they end once all that
  // there was has left the window. Returns false at the limit.
  bool step_up_to(double time) {
    std::optional<double> const clock = replay_.history.clock();
    if (!options_.step || !clock || time == kNoTime || (step_.holds(*clock) && time <= step_.last))
      return true;
    StepEnds const ends(options_);
    double const window = options_.window.value_or(0);
    double const first = ends.number_near(*clock);
    for (double more = 0; more <= ends.most_in_gap() && !at_limit(); ++more) {
      double const last = ends.last_of(first + more);
      if (last >= time) break;
      if (last >= *clock && !(ends.are_of_calendar() && last == ends.last_of(first + more - 1)))
        replay_.history.append({.op = Op::tick, .time = last});
      if (!ends.are_of_calendar() && last - window >= *clock) break;
    }
    step_ = ends.around(time);
    return !at_limit();
  }

  // Opens the first of these, together with those after it that the run has merged with it.
  std::unique_ptr<Source> open(SourceSpec::Role role, std::span<std::string const> locations) {
    std::vector<SourceSpec> specs;
    std::vector<Reading> joined;
    for (std::string const& location : locations) {
      std::size_t const index = opened_ + specs.size();
      auto const reading = index < inputs_.readings.size() ? inputs_.readings[index] : std::nullopt;
      bool const joins = reading && joins_others(*reading) && !is_fleeting(location);
      if (!specs.empty() && !joins) break;
      SourceSpec& spec = specs.emplace_back(spec_for(options_, role, location));
      spec.clock = replay_.history.clock();
      spec.needs_times_for = {};  // a resume may have gone on without
      spec.decided = reading;
      if (inputs_.is_migrated) migrate_reading(spec);
      if (!joins || opened_ < unmerged_until_) break;
      joined.push_back(*reading);
    }
    bool const merges = needs_merging(joined);
    unmerged_until_ = std::max(unmerged_until_, opened_ + specs.size());
    opened_ += merges ? specs.size() : 1;
    auto source = merges ? open_merged(specs) : open_source(specs[0]);
    source->set_clock(replay_.history.clock().value_or(kNoClock));
    return source;
  }

  // Reads the first of these. Returns whether it got to its end.
  bool read(SourceSpec::Role role, std::span<std::string const> locations) {
    std::string const& location = locations[0];
    if (is_fleeting(location)) {
      replay_.obstacle = fmt::format("{} cannot be read again", display_name(location));
      return false;
    }
    bool const is_graph = role == SourceSpec::Role::graph;
    auto const source = open(role, locations);
    std::uint64_t lines = 0;
    for (Piece piece{.limits = {inputs_.least_weight, adds_up(repeat())}}; !piece.last;
         lines += piece.lines) {
      source->read(piece);
      heavy_.settle(piece);
      auto fault = piece.faults.begin();
      for (std::size_t i = 0; i <= piece.block.changes.size(); ++i) {
        if (!is_graph && at_limit()) return false;
        for (; fault != piece.faults.end() && fault->changes_before == i; ++fault)
          pass(*fault, location, lines);
        if (i == piece.block.changes.size()) break;
        Edit const edit = edit_at(piece.block, i);
        if (!is_graph && !step_up_to(edit.time)) return false;
        (replay_.history.*(is_graph ? &History::load : &History::append))(edit);
        if (!is_graph) reset_clock_if_due();
      }
    }
    return true;
  }

  void pass(Fault const& fault, std::string const& location, std::uint64_t lines_before) {
    if (fault.kind == Fault::Kind::discarded || fault.kind == Fault::Kind::wild ||
        (fault.kind == Fault::Kind::bad_line && options_.skip_bad_lines == true)) {
      ++bad_lines_;
      return;
    }
    if (fault.line == 0) throw Error(fmt::format("{}: {}", location, fault.cause));
    throw Error(fmt::format("{}:{}: {}", location, lines_before + fault.line, fault.cause));
  }

  Inputs const& inputs_;
  RunOptions const& options_;
  std::size_t opened_ = 0;
  StepSpan step_;                   // that of some recent line
  std::size_t unmerged_until_ = 0;  // the sources before that one have been looked at
  std::optional<std::uint64_t> limit_;
  Replay replay_;
  std::uint64_t bad_lines_ = 0;
  HeavyTotal heavy_;
};

}  // namespace

Replay replay_inputs(Events const& events) { return Replayer(events).run(); }

}  // namespace freshet::verify
