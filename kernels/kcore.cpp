// Each vertex's core number: the greatest k for which it lies in a subgraph whose degrees are all at least
// k. Direction is ignored.
//
// Peeling, level by level, on the partitioned copy. At level k, vertices with at most k neighbours left are
// removed until there are none. A rank follows the removals through its own vertices as far as they go, and
// only then tells the owners of ghosts how many neighbours those have lost.
//
// Valid because it reads only the copy. On the live graph an edge could be counted in a degree, and be gone
// when its other end is removed.
#include <atomic>
#include <limits>

#include <freshet/round.hpp>

namespace freshet {
namespace {

class Peeling {
 public:
  explicit Peeling(Round& round)
      : round_(round),
        left_(round.cover()),
        core_({round.cover().owned, 0}, kStanding),
        noticed_(round.team().size()),
        losses_(round.group().size()) {}

  PerVertex<std::int32_t> cores() && {
    round_.for_rows("kcore::degrees", [&](Worker /*worker*/, Rows& rows, Owned v) {
      left_[v] = static_cast<std::int32_t>(rows.adjacent(v).size());
    });
    std::vector<Owned> standing;
    for (Owned const v : round_.owned()) standing.push_back(v);
    while (start_level(standing)) {
      do {
        while (!falling_.empty()) remove_falling();
      } while (exchange_losses());
      std::erase_if(standing, [&](Owned v) { return core_[v] != kStanding; });
    }
    return std::move(core_);
  }

 private:
  static constexpr std::int32_t kStanding = std::numeric_limits<std::int32_t>::max();
  static constexpr std::int64_t kGrain = 64;

  struct Loss {
    Owned vertex;
    std::int32_t neighbours;
  };

  // Collective. Goes to the least degree that is left, if any is.
  bool start_level(std::vector<Owned> const& standing) {
    level_ = kStanding;
    for (Owned const v : standing) level_ = std::min(level_, left_[v]);
    level_ = round_.group().min(level_);
    std::ranges::copy_if(standing, std::back_inserter(falling_), [&](Owned v) { return left_[v] == level_; });
    return level_ != kStanding;
  }

  void remove_falling() {
    round_.check_cancelled();
    bool const shared = round_.team().size() > 1 && std::ssize(falling_) > kGrain;
    round_.team().for_chunks("kcore::remove", std::ssize(falling_), kGrain,
                             [&](Worker worker, auto from, auto to) {
                               for (Owned const u : std::span(falling_).subspan(from, to - from))
                                 remove(worker, u, shared);
                             });
    falling_.clear();
    noticed_.for_each([&](std::vector<Vertex>& noticed) {
      for (Vertex const v : noticed) v.is_ghost() ? losers_.push_back(v) : falling_.push_back(v.owned());
      noticed.clear();
    });
  }

  // Counts only fall, so one worker alone sees a vertex come down to the level, or a ghost's first loss.
  void remove(Worker worker, Owned u, bool shared) {
    std::int32_t const brink = level_ + 1;
    core_[u] = level_;
    for (Vertex const v : round_.rows(worker).adjacent(u)) {
      std::int32_t const had =
          shared ? std::atomic_ref(left_[v]).fetch_sub(1, std::memory_order_relaxed) : left_[v]--;
      if (had == (v.is_ghost() ? 0 : brink)) noticed_[worker].push_back(v);
    }
  }

  // Collective. Returns whether there were any.
  bool exchange_losses() {
    for (Vertex const v : losers_)
      losses_.post(round_.id(v).owner, {round_.id(v).index, -std::exchange(left_[v], 0)});
    losers_.clear();
    if (round_.group().exchange(losses_) == 0) return false;
    losses_.read([&](Loss loss) {
      bool const stood = left_[loss.vertex] > level_;
      left_[loss.vertex] -= loss.neighbours;
      if (stood && left_[loss.vertex] <= level_) falling_.push_back(loss.vertex);
    });
    return true;
  }

  Round& round_;
  std::int32_t level_ = 0;
  PerVertex<std::int32_t> left_;  // neighbours not yet removed; of a ghost, minus the losses not yet sent
  PerVertex<std::int32_t> core_;
  std::vector<Owned> falling_;  // at or below the level, and not yet removed
  std::vector<Vertex> losers_;  // ghosts with losses to send
  PerWorker<std::vector<Vertex>> noticed_;
  Mail<Loss> losses_;
};

class Cores final : public Analysis {
 public:
  Facts compute(Round& round) override {
    core_ = Peeling(round).cores();
    return {};
  }

  Table table(Round& round) override {
    return {round.vertex_column(), round.column("core", [&](Owned v) { return core_[v]; })};
  }

 private:
  PerVertex<std::int32_t> core_;
};

}  // namespace

std::unique_ptr<Analysis> make_kcore(Setup& /*setup*/) { return std::make_unique<Cores>(); }

}  // namespace freshet
