// Takes in each change at its own row, so it needs no message. The sums are exact, and so do not drift.
#include <fmt/format.h>

#include <freshet/executor.hpp>

#include "base/exact_sum.hpp"
#include "base/runs.hpp"
#include "kernels/degree/degree.hpp"
#include "kernels/graph/readers.hpp"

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
    if (keys_.above) {
      for (Owned const v : round.owned()) may_differ(v);
    }
    return give_difference(round);
  }

  Facts update(Round& round) override {
    begin(round);
    if (!keys_.weighted && !keys_.above) {
      for (LoggedHalf const& half : round.changes()) sum(half.row, half.side).add(half.inserted ? 1 : -1);
    }
    std::vector<Alert> alerts;
    for_each_run(
        round.readers().revisions(), [](Revision const& revision) { return revision.at.position; },
        [&](auto at_once) {
          for (Revision const& revision : at_once) take_in(revision);
          if (!keys_.above) return;
          for (Revision const& revision : at_once)
            keys_.exact ? look_at(round, revision.half.row, revision.at, alerts)
                        : may_differ(revision.half.row);
        });
    return is_exact() ? give(round, alerts) : give_difference(round);
  }

  Table table(Round& round) override {
    if (keys_.weighted)
      return degree_table(round, keys_.side, [&](Owned v, Side side) { return sum(v, side).value(); });
    return degree_table(round, keys_.side,
                        [&](Owned v, Side side) { return static_cast<std::int64_t>(sum(v, side).value()); });
  }

  [[nodiscard]] bool has_alerts() const override { return keys_.above.has_value(); }
  [[nodiscard]] bool is_exact() const override { return keys_.above && keys_.exact; }
  [[nodiscard]] AlertDetails describe(Alert const& alert, std::string const& /*via*/) const override {
    constexpr double kMostWhole = 0x1p53;
    bool const is_whole = std::abs(alert.value) <= kMostWhole && std::trunc(alert.value) == alert.value;
    Facts fields{{"above", alert.reaches}, {"degree", alert.value}};
    if (is_whole) fields.back().second = static_cast<std::int64_t>(alert.value);
    return {std::move(fields),
            fmt::format("is {} the limit{}", alert.reaches ? "above" : "no longer above",
                        std::isnan(alert.value) ? "" : fmt::format(", at {}", alert.value))};
  }

 private:
  ExactSum& sum(Owned v, Side side) { return sums_.at(static_cast<std::size_t>(side))[v.index]; }

  void begin(Round& round) {
    for (int side = 0; side < (round.directed() ? 2 : 1); ++side) sums_.at(side).resize(round.cover().owned);
    if (!keys_.above) return;
    is_above_.grow({round.cover().owned, 0});
    told_.grow({round.cover().owned, 0});
    is_listed_.grow({round.cover().owned, 0});
  }

  void count_row(Round& round, Worker worker, Rows& rows, Owned v, Side side) {
    if (!keys_.weighted) return sum(v, side).add(rows.degree(v, side));
    for (auto const& [u, values] : round.readers().valued(worker, v, side)) sum(v, side).add(values.weight);
  }

  void take_in(Revision const& revision) {
    if (revision.is_birth() || (revision.lasts && !keys_.weighted)) return;
    ExactSum& degree = sum(revision.half.row, revision.half.side);
    if (revision.was_present()) degree.add(keys_.weighted ? -revision.before.weight : -1);
    if (revision.is_present()) degree.add(keys_.weighted ? revision.after.weight : 1);
  }

  void may_differ(Owned v) {
    if (!std::exchange(is_listed_[v], true)) differing_.push_back(v);
  }

  void look_at(Round& round, Owned v, Instant at, std::vector<Alert>& alerts) {
    double const degree = sum(v, round.directed() ? keys_.side : Side::out).value();
    if (!std::isfinite(degree))
      throw Error(fmt::format("the degree of {} overflows", round.name(v).spelling()));
    bool const is_above = degree > keys_.above.value();
    if (std::exchange(is_above_[v], is_above) != is_above)
      alerts.push_back({round.id(v), round.id(v), is_above, at, degree});
  }

  Facts give_difference(Round& round) {
    if (!keys_.above || (!round.wants_difference() && !keys_.exact)) return degree_facts(round, keys_);
    std::vector<Alert> alerts;
    for (Owned const v : std::exchange(differing_, {})) {
      is_listed_[v] = false;
      is_above_[v] = told_[v];
      look_at(round, v, {}, alerts);
    }
    return give(round, alerts, round.wants_difference());
  }

  Facts give(Round& round, std::vector<Alert> const& alerts, bool are_news = true) {
    if (are_news) round.give_alerts(alerts);
    for (Alert const& alert : alerts) told_[alert.vertex.index] = alert.reaches;
    return degree_facts(round, keys_);
  }

  DegreeKeys keys_;
  std::array<std::vector<ExactSum>, 2> sums_;  // by side
  PerVertex<bool> is_above_;
  PerVertex<bool> told_;          // the same, by the alerts that have been given, should a round be dropped
  std::vector<Owned> differing_;  // from that, perhaps
  PerVertex<bool> is_listed_;     // in there
};

}  // namespace

std::unique_ptr<Analysis> make_tracked_degree(DegreeKeys const& keys) {
  return std::make_unique<TrackedDegree>(keys);
}

}  // namespace freshet
