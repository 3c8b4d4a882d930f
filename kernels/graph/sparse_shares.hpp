// Like Shares, but at a cost in proportion to the vertices that were credited. Keep it between rounds.
#pragma once

#include <freshet/round.hpp>

namespace freshet {

template <class T>
class SparseShares {
 public:
  // One worker's.
  class Part {
   public:
    void add(Vertex v, T amount) {
      if (sums_[v] == 0) credited_.push_back(v);
      sums_[v] += amount;
    }

   private:
    friend SparseShares;
    PerVertex<T> sums_;
    std::vector<Vertex> credited_;
  };

  explicit SparseShares(Round& round) : round_(round), parts_(round.team().size()) { grow(); }

  // To the round's cover.
  void grow() {
    parts_.for_each([&](Part& part) { part.sums_.grow(round_.cover()); });
  }

  Part& of(Worker worker) { return parts_[worker]; }

  // Collective. Empties the parts, and calls `take(owned, amount)` for each share at the vertex's owner.
  template <class Take>
  void collect(Take const& take) {
    struct Share {
      Owned vertex;
      T amount;
    };
    Mail<Share> mail(round_.group().size());
    parts_.for_each([&](Part& part) {
      for (Vertex const v : part.credited_) {
        T const amount = std::exchange(part.sums_[v], 0);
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
  PerWorker<Part> parts_;
};

}  // namespace freshet
