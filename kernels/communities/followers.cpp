#include "kernels/communities/followers.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>

#include <freshet/round.hpp>

#include "partition/packed_name.hpp"

namespace freshet {
namespace {

// One rank's. Only analyses use it, so its lock never holds up ingest.
class LatestCommunities {
 public:
  // This rank's rows of one round's result. By name, since a follower may read another generation of the
  // store.
  struct Labels {
    Position first;
    TextPool texts;
    std::vector<PackedName> vertices;
    std::vector<VertexId> communities;
  };

  // Local, from `communities`: after each of its rounds, and when it makes no more.
  void post(Labels labels);
  void close();

  // Collective. Waits for a round about the follower's `first` or later, the same round on every rank. Throws
  // Error if there will be none.
  std::shared_ptr<Labels const> read(Round& round);

  std::atomic<int> followers = 0;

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
std::shared_ptr<LatestCommunities::Labels const> LatestCommunities::read(Round& round) {
  constexpr std::chrono::milliseconds kBetweenLooks{50};
  std::unique_lock lock(mutex_);
  auto const wait_until = [&](auto const& is_there) {
    while (!changed_.wait_for(lock, kBetweenLooks, [&] { return is_there() || closed_; }))
      round.check_cancelled();
    if (!is_there())
      throw Error("community= needs the communities analysis, which has failed or been removed");
  };
  wait_until([&] { return latest_->number > 0 && latest_->labels.first >= round.first(); });
  std::shared_ptr<Version> version = latest_;
  lock.unlock();
  std::uint64_t const agreed = round.group().max(version->number);
  lock.lock();
  wait_until([&] { return latest_->number >= agreed; });
  while (version->number < agreed) version = version->next;
  return {version, &version->labels};
}

void pick_community(Round& round, LatestCommunities& latest, std::string const& member,
                    PerVertex<bool>& picked) {
  auto const labels = latest.read(round);
  std::vector<VertexId> wanted;
  auto const name = [&](PackedName vertex) { return labels->texts.unpack(vertex); };
  auto const found = std::ranges::find(labels->vertices, Name::of(member), name);
  if (found != labels->vertices.end() && round.find_owned(member))
    wanted.push_back(labels->communities[found - labels->vertices.begin()]);
  for (VertexId const community : round.group().gather_everywhere(wanted)) {
    for (std::size_t row = 0; row < labels->vertices.size(); ++row) {
      if (labels->communities[row] != community) continue;
      // It may be newer than this round.
      if (auto const v = round.find_owned(name(labels->vertices[row]).spelling())) picked[*v] = true;
    }
  }
}

// Closes when the analysis has ended, and no other can take its place.
struct Leader {
  ~Leader() { latest->close(); }
  std::shared_ptr<LatestCommunities> latest = std::make_shared<LatestCommunities>();
};

// Counts among the followers for as long as it lives.
struct Follower {
  explicit Follower(std::shared_ptr<LatestCommunities> given) : latest(std::move(given)) {
    ++latest->followers;
  }
  Follower(Follower const&) = delete;
  ~Follower() { --latest->followers; }
  std::shared_ptr<LatestCommunities> latest;
};

// Posts the rows of each of an analysis's rounds, once it has a follower.
class Followed final : public Analysis {
 public:
  Followed(std::unique_ptr<Analysis> analysis, std::shared_ptr<Leader> leader)
      : analysis_(std::move(analysis)), leader_(std::move(leader)) {}

  Facts compute(Round& round) override { return post(round, analysis_->compute(round)); }
  Facts update(Round& round) override { return post(round, analysis_->update(round)); }
  Table table(Round& round) override { return analysis_->table(round); }
  void go_on_from(Analysis& earlier) override {
    analysis_->go_on_from(*dynamic_cast<Followed&>(earlier).analysis_);
  }
  [[nodiscard]] std::string learnt() const override { return analysis_->learnt(); }
  void recall(std::string_view learnt, Rank rank, int ranks) override {
    analysis_->recall(learnt, rank, ranks);
  }
  void allow_for_lost_rounds() override { analysis_->allow_for_lost_rounds(); }

 private:
  Facts post(Round& round, Facts facts) {
    if (!round.group().any(leader_->latest->followers > 0)) return facts;
    LatestCommunities::Labels labels{round.first()};
    round.group().together([&] {  // so that all ranks post, or none
      Table rows = table(round);
      for (VertexId const v : std::get<std::vector<VertexId>>(rows.at(0).cells))
        labels.vertices.push_back(labels.texts.pack(round.name(v.index)));
      labels.communities = std::get<std::vector<VertexId>>(std::move(rows.at(1).cells));
    });
    leader_->latest->post(std::move(labels));
    return facts;
  }

  std::unique_ptr<Analysis> analysis_;
  std::shared_ptr<Leader> leader_;
};

}  // namespace

void prepare_to_lead(AnalysisPlan& plan) {
  if (plan.kind != "communities" || plan.selection.community) return;
  auto const leader = std::make_shared<Leader>();
  plan.analysis = std::make_unique<Followed>(std::move(plan.analysis), leader);
  plan.make_again = [leader, make = std::move(plan.make_again)](bool graph_has_weights) {
    return std::make_unique<Followed>(make(graph_has_weights), leader);
  };
  plan.lead = [latest = leader->latest](AnalysisPlan& follower) {
    follower.selection.pick_community = [counted = std::make_shared<Follower>(latest),
                                         member = follower.selection.community.value()](
                                            Round& round, PerVertex<bool>& picked) {
      pick_community(round, *counted->latest, member, picked);
    };
  };
}

}  // namespace freshet
