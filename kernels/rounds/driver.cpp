#include "kernels/rounds/driver.hpp"

#include <cmath>

#include <fmt/format.h>

#include <freshet/round.hpp>

#include "kernels/graph/readers.hpp"
#include "kernels/graph/selection.hpp"

namespace freshet {
namespace {

void check_finite(std::string const& name, double value) {
  if (!std::isfinite(value)) throw Error(fmt::format("a result's {} came out as {}", name, value));
}

// Every rank has the same facts, so they need to agree only on a failure.
void check_finite(Facts const& facts, Group& group) {
  for (auto const& fact : facts) {
    auto const* const value = std::get_if<double>(&fact.second);
    if (value != nullptr && !std::isfinite(*value)) group.together([&] { check_finite(fact.first, *value); });
  }
}

void check_finite(Table const& table) {
  for (Column const& column : table) {
    if (auto const* const values = std::get_if<std::vector<double>>(&column.cells)) {
      for (double const value : *values) check_finite(column.title, value);
    }
  }
}

}  // namespace

Driver::Driver(AnalysisPlan& plan, Store const& store, Group& group, RoundOptions options, int log_reader,
               std::optional<Instant> start)
    : plan_(plan),
      store_(store),
      group_(group),
      on_taken_(options.on_taken),
      is_end_(options.is_end),
      start_(start.value_or(store.progress.latest())) {
  options.witness = plan.witness;
  options.tape = plan.tape.get();
  options.ignored = &plan.ignored;
  if (plan.reads_log())
    options.log = &log_.emplace((plan.needs.revisions() ? store.revisions : store.log).value(), log_reader);
  round_ = std::make_unique<Round>(store, group, options);
  if (store.options.drop_isolated && !plan.needs.tape) round_->readers().drop_isolated();
}

Driver::~Driver() = default;

std::optional<Outcome> Driver::run_round(bool wants_difference, std::optional<Instant> agreed) {
  Round& round = *round_;
  round.want_difference(wants_difference);
  release();
  std::optional<Facts> facts;
  if (plan_.mode == Mode::track && tracking_ != Tracking::copy) {
    facts = track(agreed);
  } else {
    run_together([&] {
      round.advance();
      facts = plan_.mode == Mode::live ? plan_.analysis->compute(round) : copy();
      round.close();
    });
  }
  round.readers().unpin();  // whoever takes the result may be slow
  if (!facts) return std::nullopt;
  if (plan_.finite) check_finite(*facts, group_);
  facts->insert(facts->end(), plan_.facts.begin(), plan_.facts.end());
  return Outcome{round.mode(), round.first(), round.last(), std::move(*facts), round.clock(), is_final_};
}

void Driver::run_together(FunctionRef<void()> work) {
  is_final_ = group_.any_together([&] { return work(), is_end_ && is_end_(round_->first()); });
}

std::optional<Facts> Driver::track(std::optional<Instant> agreed) {
  Round& round = *round_;
  Facts facts;
  try {
    run_together([&] {
      tracking_ == Tracking::start ? round.advance(start_)
      : agreed                     ? round.move_to(*agreed)
                                   : round.advance();
      round.readers().use_log();
      bool const updating = tracking_ == Tracking::update;
      if (log_ && !(updating ? round.readers().take_changes(*log_, round.first(), plan_.needs.revisions())
                             : log_->skip_until(round.first()))) {
        throw Error("a tracker fell off the log");
      }
      if (plan_.tape && !updating) plan_.tape->skip_until(round.first());
      if (on_taken_) on_taken_(round.first());
      if (Presence* const presence = round.readers().presence())
        updating ? presence->follow(round) : presence->count(round);
      facts = updating ? plan_.analysis->update(round) : plan_.analysis->compute(round);
    });
  } catch (SharedFailure const&) {
    bool const has_lost_times = plan_.needs.insertions && tracking_ == Tracking::start && store_.is_replaced;
    bool const has_fallen = (log_ && !log_->on_log()) || (plan_.tape && plan_.tape->is_overtaken());
    if (!group_.any(has_fallen || has_lost_times)) throw;
    tracking_ = Tracking::copy;
    if (plan_.needs.times || plan_.needs.positions) {  // a copy has neither
      round.advance();
      start_ = {round.first(), round.clock()};
      tracking_ = Tracking::start;
    }
    return std::nullopt;
  }
  tracking_ = Tracking::update;
  return facts;
}

Facts Driver::copy() {
  Round& round = *round_;
  bool const placed = log_ && log_->skip_until(round.first());
  round.readers().use_copy(take_copy(round, pick_vertices(round, plan_.selection), plan_.selection.is_whole(),
                                     plan_.needs.shows_times && round.clock() != kNoClock));
  Facts facts = plan_.analysis->compute(round);
  facts.emplace_back("copy_vertices", round.copy().vertices);
  facts.emplace_back("copy_edges", round.copy().edges);
  if (log_ && group_.all(placed && log_->on_log())) {
    // This round fitted within the log. Its state serves the next only if it is that of one position,
    // and about all vertices.
    tracking_ =
        round.first() == round.last() && !round.drops_isolated() ? Tracking::update : Tracking::recompute;
  }
  return facts;
}

Table Driver::table() {
  Table rows = plan_.analysis->table(*round_);
  round_->readers().unpin();
  if (plan_.finite) check_finite(rows);
  return rows;
}

std::optional<Table> Driver::table_after_release() {
  std::optional<Table> rows;
  round_->readers().set_mode(plan_.mode);
  try {
    group_.together([&] { rows = table(); });
  } catch (SharedFailure const&) {
    if (!log_ || group_.all(log_->on_log())) throw;
    rows.reset();
  }
  release();
  return rows;
}

Table Driver::witness() {
  return round_->edge_table(round_->mode() == Mode::copy ? round_->has_weights() : plan_.needs.weights);
}

void Driver::release() {
  round_->readers().release();
  round_->halo().release();
}

double Driver::halo_seconds() const { return round_->halo().seconds(); }

}  // namespace freshet
