#include "lab/stepper.hpp"

#include <algorithm>

#include <freshet/group.hpp>

namespace freshet::lab {
namespace {

// The rows on a rank that a change has a half in, in the order that the writer applies them.
std::vector<std::string> rows_changed(Edit const& change, Rank rank, int ranks) {
  auto const is_here = [&](std::string const& name) { return owner_of(Name::of(name), ranks) == rank; };
  std::vector<std::string> rows;
  if (is_here(change.source)) rows.push_back(change.source);
  if (is_here(change.target) && change.target != change.source) rows.push_back(change.target);
  return rows;
}

}  // namespace

std::size_t steps_for(Schedule const& schedule, Rank rank, int ranks) {
  std::size_t steps = 2 * ((schedule.changes.size() + schedule.batch - 1) / schedule.batch);
  for (Edit const& change : schedule.changes) steps += rows_changed(change, rank, ranks).size();
  return steps;
}

Schedule completed(Schedule schedule, Point point, int ranks) {
  for (Rank const rank : RankRange{ranks}) {
    auto const taken = std::ranges::count(schedule.steps, rank, &Step::rank);
    schedule.steps.insert(schedule.steps.end(), steps_for(schedule, rank, ranks) - taken, {point, rank});
  }
  return schedule;
}

Stepper::Stepper(StoreOptions const& options, Repeat repeat, Edits const& graph, Schedule const& schedule,
                 std::optional<Needs> tracker)
    : store_(options), schedule_(schedule) {
  if (tracker && tracker->times) writer_.keep(KeptTimes::all);
  writer_.weigh_by(repeat);
  if (adds_up(repeat)) writer_.expect_weights();
  writer_.load(block_of(graph));
  writer_.finish_loading();
  if (tracker) writer_.admit_reader(0, *tracker);
}

std::optional<Landing> Stepper::step(Point now, int writer) {
  if (!halves_.empty()) {
    Writer::Applied const applied = writer_.apply_one_half(writer).value();
    auto const half = std::ranges::find_if(halves_, [&](Landing const& left) {
      return Position{left.change + 1} == applied.position &&
             (!applied.row || store_.names.name(*applied.row).spelling() == left.row);
    });
    Landing landing{now, half->change, half->row};
    halves_.erase(half);
    return landing;
  }
  if (in_batch_) {
    writer_.finish();
    in_batch_ = false;
  } else if (Edits const& changes = schedule_.changes; begun_ < changes.size()) {
    std::size_t const end = std::min(changes.size(), begun_ + schedule_.batch);
    writer_.stage(block_of(std::span(changes).subspan(begun_, end - begun_)), Position{begun_});
    writer_.begin(Position{end});
    in_batch_ = true;
    for (; begun_ < end; ++begun_) {
      for (std::string const& row : rows_of(changes[begun_])) halves_.push_back({{}, begun_, row});
    }
  }
  return std::nullopt;
}

// What routing would bring to this rank.
ChangeBlock Stepper::block_of(std::span<Edit const> changes) const {
  bool const weighted = std::ranges::any_of(changes, [](Edit const& change) { return change.weight != 1; });
  ChangeBlock block;
  for (std::uint32_t index = 0; index < changes.size(); ++index) {
    Edit const& change = changes[index];
    if (rows_of(change).empty()) continue;
    block.changes.push_back({block.texts.pack(change.source), block.texts.pack(change.target), change.op,
                             change.is_event, index});
    block.times.push_back(change.time);
    if (weighted) block.weights.push_back(change.weight);
  }
  return block;
}

std::vector<std::string> Stepper::rows_of(Edit const& change) const {
  return rows_changed(change, store_.options.rank, store_.options.ranks);
}

}  // namespace freshet::lab
