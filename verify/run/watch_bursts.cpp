// Makes the incidents again, from where the analysis began to learn.
#include <algorithm>
#include <map>
#include <set>

#include "verify/burst_scores.hpp"
#include "verify/reading.hpp"
#include "verify/run/watch.hpp"

namespace freshet::verify {
namespace {

class BurstWatch final : public Watch {
 public:
  BurstWatch(Claim const& claim, MovingGraph const& graph)
      : graph_(graph), history_(graph.history()), scores_(claim, history_) {}

  void hear(std::span<MovingGraph::Change const> /*changes*/, std::span<Alert const> alerts,
            Moment moment) override {
    while (scores_.position() < graph_.position()) step();
    if (moment == Moment::start) {
      due_.clear();
      for (auto const& [key, incident] : open_) due_[{key, true}] = incidents_[incident];
    }
    for (Alert const& alert : alerts) {
      Claim const fields{.facts = alert.own};
      auto const& side = fact<std::string>(fields, "side");
      auto const due = due_.find({{history_.find(alert.vertex), side == "in"}, alert.reaches});
      if (due == due_.end())
        refuse("no incident of {} on the side '{}' {} here", alert.vertex, side,
               alert.reaches ? "starts" : "ends");
      compare(fields, due->second, alert.reaches);
      due_.erase(due);
    }
    for (auto const& [news, incident] : due_)
      refuse("an incident of {} {} without an alert", history_.name(incident.key.first),
             news.second ? "starts" : "ends");
  }

  void compare_result(Claim const& claim) const override {
    constexpr std::size_t kMostEnded = 10'000;
    if (fact<std::int64_t>(claim, "incidents") != std::ssize(incidents_) ||
        fact<std::int64_t>(claim, "open") != std::ssize(open_))
      refuse("the result should count {} incidents, of which {} go on", incidents_.size(), open_.size());
    if (claim.rows.header.empty()) return;
    std::map<std::pair<Key, double>, std::size_t> unlisted;
    for (std::size_t i = 0; i < incidents_.size(); ++i)
      unlisted[{incidents_[i].key, incidents_[i].since}] = i;
    for (auto const& row : claim.rows.cells) {
      auto const found = unlisted.find({{history_.find(row[0]), row[1] == "in"}, finite_number(row[3])});
      if (found == unlisted.end()) refuse("{} has no incident since {}", row[0], row[3]);
      Incident const& incident = incidents_[found->second];
      bool const goes_on = open_.contains(incident.key) && open_.at(incident.key) == found->second;
      if (row[7] != (goes_on ? "1" : "0"))
        refuse("the incident of {} since {} has a wrong state", row[0], row[3]);
      Claim const fields{.facts = {{"score", finite_number(row[2])},
                                   {"since", incident.since},
                                   {"until", finite_number(row[4])},
                                   {"changes", finite_number(row[5])},
                                   {"peers", std::vector{row[6]}}}};
      compare(fields, incident, false, 1);
      unlisted.erase(found);
    }
    std::size_t const rows = open_.size() + std::min(incidents_.size() - open_.size(), kMostEnded);
    if (!claim.facts.contains("top") && claim.rows.cells.size() != rows)
      refuse("the result should have {} rows", rows);
  }

 private:
  using Key = std::pair<Vertex, bool>;  // and whether it receives
  struct Incident {
    Key key;
    double since = 0;
    double until = 0;
    double changes = 0;
    double score = 0;
    std::map<Vertex, double> peers{};
  };
  // The excessive insertions of a vertex without an incident.
  struct Explained {
    double until = 0;
    std::int64_t by_others = 0;
    std::int64_t own = 0;
  };

  void step() {
    due_.clear();
    BurstScores::Scored const scored = scores_.next();
    double const clock = history_.clock_at(scores_.position()).value_or(kNoClock);
    for (; !by_last_excess_.empty() && clock - by_last_excess_.begin()->first > scores_.half_life();
         by_last_excess_.erase(by_last_excess_.begin())) {
      Key const key = by_last_excess_.begin()->second;
      due_[{key, false}] = incidents_[open_.extract(key).mapped()];
    }
    auto const& [source, target] = scored.ends;
    if (!source.is_excessive && !target.is_excessive) return;
    Key const sends{scored.line->source, false};
    Key const receives{scored.line->target, true};
    auto const claim = [&](Key key, BurstScores::End const& end) {
      auto const known = explained_.find(key);
      if (known != explained_.end() && clock - known->second.until > scores_.half_life())
        explained_.erase(known);
      return std::tuple(open_.contains(key)        ? 3
                        : !end.is_excessive        ? 0
                        : explained_.contains(key) ? 1
                                                   : 2,
                        end.level);
    };
    bool const is_in = claim(receives, target) > claim(sends, source);
    Key const key = is_in ? receives : sends;
    Key const other = is_in ? sends : receives;
    if (explained_.contains(key)) {
      Explained& excess = explained_[key];
      excess.until = clock;
      if (2 * ++excess.own <= excess.by_others) return;
      explained_.erase(key);
    }
    if ((is_in ? source : target).is_excessive && !open_.contains(other)) {
      explained_[other].until = clock;
      ++explained_[other].by_others;
    }
    bool const is_new = open_.try_emplace(key, incidents_.size()).second;
    Incident& incident = is_new ? incidents_.emplace_back(Incident{key, clock}) : incidents_[open_[key]];
    by_last_excess_.erase({std::exchange(incident.until, clock), key});
    by_last_excess_.emplace(clock, key);
    incident.score = std::max(incident.score, scored.score());
    ++incident.changes;
    ++incident.peers[other.first];
    if (is_new) due_[{key, true}] = incident;
  }

  void compare(Claim const& fields, Incident const& truth, bool is_start, std::size_t most_peers = 5) const {
    constexpr std::size_t kCounted = 32;
    std::string const& name = history_.name(truth.key.first);
    if (!is_about(number_fact(fields, "score"), truth.score) || number_fact(fields, "since") != truth.since)
      refuse("the incident of {} should have the score {}, and have begun at {}", name, truth.score,
             truth.since);
    if (is_start) return;
    if (number_fact(fields, "changes") != truth.changes || number_fact(fields, "until") != truth.until)
      refuse("the incident of {} should have {} changes, until {}", name, truth.changes, truth.until);
    auto const& listed = fact<std::vector<std::string>>(fields, "peers");
    if (listed.size() != std::min(most_peers, truth.peers.size()))
      refuse("the incident of {} should list {} peers", name, std::min(most_peers, truth.peers.size()));
    double const slack = truth.peers.size() > kCounted ? truth.changes / kCounted : 0;
    std::map<Vertex, double> rest = truth.peers;
    for (std::string const& peer : listed) {
      auto const own = rest.extract(history_.find(peer));
      if (!own ||
          std::ranges::any_of(rest, [&](auto const& other) { return other.second > own.mapped() + slack; }))
        refuse("{} is not the next chief peer in the incident of {}", peer, name);
    }
  }

  MovingGraph const& graph_;
  History const& history_;
  BurstScores scores_;
  std::vector<Incident> incidents_;
  std::map<Key, std::size_t> open_;  // their places in there
  std::map<Key, Explained> explained_;
  std::set<std::pair<double, Key>> by_last_excess_;
  std::map<std::pair<Key, bool>, Incident> due_;  // at this position, and whether it starts
};

}  // namespace

std::unique_ptr<Watch> watch_bursts(Claim const& claim, MovingGraph const& graph) {
  return std::make_unique<BurstWatch>(claim, graph);
}

}  // namespace freshet::verify
