#include "kernels/communities/followers.hpp"

#include <condition_variable>
#include <mutex>

#include <freshet/round.hpp>

namespace freshet {
namespace {

// One rank's. Only analyses use it, so its lock never holds up ingest.
class LatestCommunities {
 public:
  // This rank's rows of one round's result.
  struct Labels {
    Position first;
    std::vector<VertexId> vertices;
    std::vector<VertexId> communities;
  };

  // Local, from `communities`: after each of its rounds, and when it makes no more.
  void post(Labels labels);
  void close();

  // Collective. Waits for a round about `position` or a later one, the same round on every rank. Throws Error
  // if there will be none.
  std::shared_ptr<Labels const> read(Group& group, Position position);

 private:
  struct Version {
    std::uint64_t number = 0;  // from 1
    Labels labels{};
    std::shared_ptr<Version> next;  // so a reader that holds one can go on to any later one
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Version> latest_ = std::make_shared<Version>();
  bool closed_ = false;
};

void LatestCommunities::post(Labels labels) {
  std::scoped_lock const lock(mutex_);
  latest_->next = std::make_shared<Version>(Version{latest_->number + 1, std::move(labels)});
  latest_ = latest_->next;
  changed_.notify_all();
}

void LatestCommunities::close() {
  std::scoped_lock const lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

// The ranks take the newest round that any of them has. The others are about to get it.
std::shared_ptr<LatestCommunities::Labels const> LatestCommunities::read(Group& group, Position position) {
  std::unique_lock lock(mutex_);
  auto const wait_until = [&](auto const& is_there) {
    changed_.wait(lock, [&] { return is_there() || closed_; });
    if (!is_there()) throw Error("community= needs the communities analysis, which has failed");
  };
  wait_until([&] { return latest_->number > 0 && latest_->labels.first >= position; });
  std::shared_ptr<Version> version = latest_;
  lock.unlock();
  std::uint64_t const agreed = group.max(version->number);
  lock.lock();
  wait_until([&] { return latest_->number >= agreed; });
  while (version->number < agreed) version = version->next;
  return {version, &version->labels};
}

void pick_community(Round& round, LatestCommunities& latest, std::string const& member,
                    PerVertex<bool>& picked) {
  auto const labels = latest.read(round.group(), round.first());
  std::vector<VertexId> wanted;
  if (auto const v = round.find_owned(member)) {
    auto const row = std::ranges::find(labels->vertices, round.id(*v));
    if (row != labels->vertices.end()) wanted.push_back(labels->communities[row - labels->vertices.begin()]);
  }
  for (VertexId const community : round.group().gather_everywhere(wanted)) {
    for (std::size_t row = 0; row < labels->vertices.size(); ++row) {
      Owned const v = labels->vertices[row].index;  // may be newer than this round
      if (labels->communities[row] == community && round.cover().has(v)) picked[v] = true;
    }
  }
}

// Posts the rows of each of an analysis's rounds.
class Followed final : public Analysis {
 public:
  Followed(std::unique_ptr<Analysis> analysis, std::shared_ptr<LatestCommunities> latest)
      : analysis_(std::move(analysis)), latest_(std::move(latest)) {}
  ~Followed() override { latest_->close(); }

  Facts compute(Round& round) override { return post(round, analysis_->compute(round)); }
  Facts update(Round& round) override { return post(round, analysis_->update(round)); }
  Table table(Round& round) override { return analysis_->table(round); }

 private:
  Facts post(Round& round, Facts facts) {
    Table rows;
    round.group().together([&] { rows = table(round); });  // so that all ranks post, or none
    auto const take = [&](std::size_t column) {
      return std::get<std::vector<VertexId>>(std::move(rows.at(column).cells));
    };
    latest_->post({round.first(), take(0), take(1)});
    return facts;
  }

  std::unique_ptr<Analysis> analysis_;
  std::shared_ptr<LatestCommunities> latest_;
};

}  // namespace

void connect_followers(std::span<AnalysisPlan> plans) {
  auto const follows = [](AnalysisPlan const& plan) { return plan.selection.community.has_value(); };
  auto const follower = std::ranges::find_if(plans, follows);
  if (follower == plans.end()) return;
  auto const followed = std::ranges::find_if(
      plans, [&](AnalysisPlan const& plan) { return plan.kind == "communities" && !follows(plan); });
  if (followed == plans.end())
    throw UsageError(follower->label + ": community= needs the run's communities; add -a communities");

  auto const latest = std::make_shared<LatestCommunities>();
  followed->analysis = std::make_unique<Followed>(std::move(followed->analysis), latest);
  for (AnalysisPlan& plan : plans) {
    if (!follows(plan)) continue;
    plan.selection.pick_community = [latest, member = *plan.selection.community](Round& round,
                                                                                 PerVertex<bool>& picked) {
      pick_community(round, *latest, member, picked);
    };
  }
}

}  // namespace freshet
