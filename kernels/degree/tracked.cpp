// Takes in each change at its own row, so it needs no message. The sums are exact, and so do not drift.
#include <fmt/format.h>

#include <freshet/executor.hpp>

#include "base/exact_sum.hpp"
#include "base/runs.hpp"
#include "kernels/degree/degree.hpp"
#include "kernels/graph/readers.hpp"
#include "kernels/graph/weights.hpp"

namespace freshet {
namespace {

class TrackedDegree final : public Analysis {
 public:
  explicit TrackedDegree(DegreeKeys const& keys) : keys_(keys) {}

  Facts compute(Round& round) override {
    sums_ = {};
    begin(round);
    round.for_rows("degree::count", [&](Worker worker, Rows& rows, Owned v) {
      count_row(round, worker, rows, v, Side::out);
      if (round.directed()) count_row(round, worker, rows, v, Side::in);
    });
    if (!keys_.above) return {};
    for (Owned const v : round.owned()) {
      is_above_[v] = told_[v];
      look_at(round, v, {});
    }
    return facts(round);
  }

  Facts update(Round& round) override {
    begin(round);
    std::span<Revision const> const revisions = round.readers().revisions();
    if (!keys_.weighted && !keys_.above) {
      for (LoggedHalf const& half : round.changes()) sum(half.row, half.side).add(half.inserted ? 1 : -1);
    }
    if (keys_.weighted) check_revised_weights(round, kWeightedKey);
    auto const when = [&](Revision const& revision) {
      return keys_.exact ? revision.at.position : Position{};
    };
    for_each_run(revisions, when, [&](auto at_once) {
      for (Revision const& revision : at_once) take_in(revision);
      if (!keys_.above) return;
      for (Revision const& revision : at_once)
        look_at(round, revision.half.row, keys_.exact ? revision.at : Instant{});
    });
    return keys_.above ? facts(round) : Facts{};
  }

  Table table(Round& round) override {
    if (keys_.weighted) return degree_table(round, [&](Owned v, Side side) { return sum(v, side).value(); });
    return degree_table(round,
                        [&](Owned v, Side side) { return static_cast<std::int64_t>(sum(v, side).value()); });
  }

  [[nodiscard]] bool has_alerts() const override { return keys_.above.has_value(); }
  [[nodiscard]] AlertKind alert_kind() const override { return AlertKind::degree; }
  // Only now is it sure that the round is not dropped.
  std::vector<Alert> alerts(Round& /*round*/) override {
    for (Alert const& alert : alerts_) told_[alert.vertex.index] = alert.reaches;
    return std::move(alerts_);
  }

 private:
  ExactSum& sum(Owned v, Side side) { return sums_.at(static_cast<std::size_t>(side))[v.index]; }

  void begin(Round& round) {
    for (int side = 0; side < (round.directed() ? 2 : 1); ++side) sums_.at(side).resize(round.cover().owned);
    alerts_.clear();
    if (!keys_.above) return;
    is_above_.grow({round.cover().owned, 0});
    told_.grow({round.cover().owned, 0});
  }

  void count_row(Round& round, Worker worker, Rows& rows, Owned v, Side side) {
    if (!keys_.weighted) return sum(v, side).add(rows.degree(v, side));
    for (auto const& [u, values] : round.readers().valued(worker, v, side)) {
      if (values.weight < 0 && side == Side::out) refuse_weight(round, v, u, values.weight, kWeightedKey);
      sum(v, side).add(values.weight);
    }
  }

  void take_in(Revision const& revision) {
    if (revision.is_birth()) return;
    ExactSum& degree = sum(revision.half.row, revision.half.side);
    if (revision.was_present()) degree.add(keys_.weighted ? -revision.before.weight : -1);
    if (revision.is_present()) degree.add(keys_.weighted ? revision.after.weight : 1);
  }

  void look_at(Round& round, Owned v, Instant at) {
    double const degree = sum(v, round.directed() ? keys_.side : Side::out).value();
    if (!std::isfinite(degree))
      throw Error(fmt::format("the degree of {} overflows", round.name(v).spelling()));
    bool const is_above = degree > keys_.above.value();
    if (std::exchange(is_above_[v], is_above) != is_above)
      alerts_.push_back({round.id(v), round.id(v), is_above, at, degree});
  }

  [[nodiscard]] Facts facts(Round const& round) const {
    Facts all{{"above", keys_.above.value()}};
    if (round.directed()) all.emplace_back("side", std::string(keys_.side == Side::in ? "in" : "out"));
    if (keys_.exact) all.emplace_back("exact", true);
    return all;
  }

  DegreeKeys keys_;
  std::array<std::vector<ExactSum>, 2> sums_;  // by side
  PerVertex<bool> is_above_;
  PerVertex<bool> told_;  // the same, by the alerts that have been handed on
  std::vector<Alert> alerts_;
};

}  // namespace

std::unique_ptr<Analysis> make_tracked_degree(DegreeKeys const& keys) {
  return std::make_unique<TrackedDegree>(keys);
}

}  // namespace freshet
