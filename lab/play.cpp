#include "lab/play.hpp"

#include <deque>

#include <fmt/format.h>

#include <freshet/round.hpp>

#include "kernels/rounds/driver.hpp"
#include "lab/stepper.hpp"
#include "verify/reading.hpp"
#include "verify/run/replayed_alerts.hpp"

namespace freshet::lab {
namespace {

// What all ranks of a trial share.
class Stage {
 public:
  Stage(Experiment const& experiment, Trial& trial)
      : experiment_(experiment), trial_(trial), history_(experiment.history(trial.schedule.changes)) {
    for (Rank const rank : RankRange{experiment.ranks}) {
      AnalysisPlan& plan =
          plans_.emplace_back(plan_analysis(experiment.analysis, experiment.kinds, verify::read_names));
      if (plan.needs.tape)
        throw UsageError(plan.kind + " follows every insertion, which the lab does not record");
      if (plan.awaits_weights() && has_weights()) plan.use_weights();
      steppers_.emplace_back(
          StoreOptions{experiment.directed, rank, experiment.ranks, 0, experiment.log_limit,
                       experiment.drop_isolated, Lanes{experiment.writers, 0}},
          experiment.repeat, experiment.graph, trial.schedule,
          plan.mode == Mode::track ? std::optional(plan.needs) : std::nullopt);
    }
  }

  // Collective.
  void perform(Group& group) {
    AnalysisPlan& plan = plans_[number(group.rank())];
    Watcher watcher(*this, group.rank());
    Driver driver(plan, store(group.rank()), group,
                  {.probe = &watcher,
                   .on_alerts = [&](Round& round, std::vector<Alert> const& alerts,
                                    std::vector<PathStep> const& steps) {
                     group.any(false);  // as in a run, none is given if another rank has dropped the round
                     add_alerts(alerts, steps, round.last());
                   }});
    group.any(false);  // no writer moves until every driver has noted where the stream starts
    for (int round = 0; round < trial_.schedule.rounds || dropped_; ++round) {
      std::optional<Outcome> const outcome = driver.run_round();
      if (outcome) {
        group.together([&] {
          add_rows(driver.table(), claim_.rows);
          if (plan.witness)
            add_rows(driver.witness(), claim_.witness ? *claim_.witness : claim_.witness.emplace());
        });
      }
      if (auto const again = driver.starts_again_at(); again && group.is_root())
        heard_.missed.push_back({std::exchange(followed_, number(*again)) + 1, number(*again)});
      if (group.is_root()) end_round(plan, outcome);
      if (group.any(!trial_.verdict.right())) return;
    }
  }

 private:
  class Watcher final : public Probe {
   public:
    Watcher(Stage& stage, Rank rank) : stage_(stage), rank_(rank) {}
    void at(Moment moment, Owned v, Side /*side*/) override {
      stage_.before_read(rank_, moment, stage_.spell(VertexId{v, rank_}));
    }
    void before_progress() override { stage_.before_read(rank_, std::nullopt, {}); }

   private:
    Stage& stage_;
    Rank rank_;
  };

  [[nodiscard]] Store const& store(Rank rank) const { return steppers_[number(rank)].store(); }

  void before_read(Rank rank, std::optional<Probe::Moment> moment, std::string row) {
    take_steps();
    trial_.reads.push_back({now_, rank, moment, std::move(row)});
    ++now_.read;
  }

  void take_steps() {
    std::vector<Step> const& steps = trial_.schedule.steps;
    for (; taken_ < steps.size() && steps[taken_].point <= now_; ++taken_) {
      if (auto landing = steppers_.at(number(steps[taken_].rank)).step(now_, steps[taken_].writer))
        trial_.landings.push_back(std::move(*landing));
    }
  }

  void end_round(AnalysisPlan const& plan, std::optional<Outcome> const& outcome) {
    dropped_ = !outcome;
    if (outcome) {
      claim_.kind = plan.kind;
      claim_.mode = name_of(outcome->mode);
      claim_.first = number(outcome->first);
      claim_.last = number(outcome->last);
      claim_.final = claim_.first == history_.position();
      claim_.facts = {outcome->facts.begin(), outcome->facts.end()};
      trial_.verdict = experiment_.check(claim_, history_);
      followed_ = claim_.last;
      if (trial_.verdict.right() && verify::needs_replay(claim_)) trial_.verdict = replay_alerts();
      trial_.results.push_back(std::exchange(claim_, {}));
    }
    now_.read = Point::kAfterAll;
    take_steps();
    now_ = {now_.round + 1, 0};
  }

  verify::Verdict replay_alerts() {
    std::ranges::stable_sort(heard_.alerts, {}, &verify::Alert::position);
    heard_.rounds.push_back({.claim = claim_});
    std::uint64_t right = 0;
    return verify::replay_alerts(heard_, history_, right);
  }

  [[nodiscard]] bool has_weights() const {
    auto const weighs = [](verify::Edit const& edit) { return edit.weight != 1 || edit.is_event; };
    return experiment_.repeat == Repeat::sum || std::ranges::any_of(experiment_.graph, weighs) ||
           std::ranges::any_of(trial_.schedule.changes, weighs);
  }

  void add_alerts(std::vector<Alert> const& alerts, std::vector<PathStep> const& steps, Position last) {
    for (auto step = steps.begin(); Alert const& alert : alerts) {
      verify::Alert& heard = heard_.alerts.emplace_back(
          verify::Alert{.vertex = spell(alert.vertex),
                        .reaches = alert.reaches,
                        .via = alert.reaches ? spell(alert.via) : "",
                        .initial = trial_.results.empty(),
                        .position = number(alert.at.position == Position{} ? last : alert.at.position),
                        .degree = alert.value});
      for (auto const end = step + alert.steps; step != end; ++step) {
        heard.path.push_back(spell(step->vertex));
        if (step + 1 != end) heard.times.push_back(step->time), heard.weights.push_back(step->weight);
      }
    }
  }

  // Adds one rank's part of a table.
  void add_rows(Table const& table, verify::Rows& rows) const {
    std::size_t const start = rows.cells.size();
    rows.header.clear();
    for (Column const& column : table) {
      rows.header.push_back(column.title);
      auto const add_cells = [&](auto const& cells) {
        rows.cells.resize(start + cells.size());
        for (std::size_t i = 0; i < cells.size(); ++i) rows.cells[start + i].push_back(spell(cells[i]));
      };
      std::visit(add_cells, column.cells);
    }
  }
  [[nodiscard]] std::string spell(VertexId v) const { return store(v.owner).names.name(v.index).spelling(); }
  static std::string spell(std::string const& cell) { return cell; }
  static std::string spell(std::int64_t cell) { return fmt::to_string(cell); }
  static std::string spell(double cell) { return fmt::to_string(cell); }

  Experiment const& experiment_;
  Trial& trial_;
  verify::History history_;
  std::deque<Stepper> steppers_;
  std::deque<AnalysisPlan> plans_;
  Point now_;
  std::size_t taken_ = 0;  // steps
  verify::Claim claim_;    // of the round under way
  verify::Analysis heard_;
  std::uint64_t followed_ = 0;  // the position of its last round, or up to which it has missed changes
  bool dropped_ = false;        // the round before was
};

}  // namespace

Trial play(Experiment const& experiment, Schedule schedule, Lockstep& ranks) {
  if (schedule.batch == 0) throw UsageError("a batch needs at least one change");
  if (experiment.writers < 1) throw UsageError("an experiment needs at least one writer");
  Trial trial{std::move(schedule)};
  Stage stage(experiment, trial);
  try {
    ranks.run([&](Group& group) { stage.perform(group); });
  } catch (Error const& error) {
    trial.verdict = {verify::Verdict::Kind::wrong, fmt::format("the analysis failed: {}", error.what())};
  }
  return trial;
}

}  // namespace freshet::lab
