// Like Shares, but at a cost in proportion to the vertices that were credited. Keep it between rounds.
//
// All workers add to one array. Each first adds up in a small cache of its own, so hubs are not fought over.
#pragma once

#include <freshet/executor.hpp>
#include <freshet/round.hpp>

namespace freshet {

template <class T>
class SparseShares {
 public:
  // What one worker adds through.
  class Part {
   public:
    void add(Vertex v, T amount) {
      if (cache_.empty()) return pass_on(v, amount);
      auto& [cached, sum] = cache_[static_cast<std::uint32_t>(v.index) % kCached];
      if (cached != v) pass_on(std::exchange(cached, v), std::exchange(sum, 0));
      sum += amount;
    }

   private:
    friend SparseShares;
    static constexpr std::uint32_t kCached = 1024;

    void pass_on(Vertex v, T amount) {
      if (amount != 0 && HostAtomics{!cache_.empty()}.fetch_add((*sums_)[v], amount) == 0)
        credited_.push_back(v);
    }

    PerVertex<T> const* sums_ = nullptr;
    std::vector<std::pair<Vertex, T>> cache_;  // none for a lone worker
    std::vector<Vertex> credited_;
  };

  explicit SparseShares(Round& round) : round_(round), parts_(round.team().size()) {
    grow();
    parts_.for_each([&](Part& part) {
      part.sums_ = &sums_;
      if (round.team().size() > 1) part.cache_.resize(Part::kCached);
    });
  }
  SparseShares(SparseShares const&) = delete;

  // Extends it to the round's cover. Call it before adding in a later round.
  void grow() { sums_.grow(round_.cover()); }

  Part& of(Worker worker) { return parts_[worker]; }

  // Collective. Empties the parts, and calls `take(owned, amount)` for each share at the vertex's owner.
  template <class Take>
  void collect(Take const& take) {
    struct Share {
      Owned vertex;
      T amount;
    };
    Mail<Share> mail(round_.group().size());
    parts_.for_each([](Part& part) {
      for (auto& [v, sum] : part.cache_) part.pass_on(v, std::exchange(sum, 0));
    });
    parts_.for_each([&](Part& part) {
      for (Vertex const v : part.credited_) {
        T const amount = std::exchange(sums_[v], 0);
        if (amount == 0) continue;
        VertexId const id = round_.id(v);
        v.is_ghost() ? mail.post(id.owner, {id.index, amount}) : take(id.index, amount);
      }
      part.credited_.clear();
    });
    round_.group().exchange(mail);
    mail.read([&](Share const& share) { take(share.vertex, share.amount); });
  }

 private:
  Round& round_;
  PerVertex<T> sums_;
  PerWorker<Part> parts_;
};

}  // namespace freshet
