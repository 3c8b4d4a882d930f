// Under --drop-isolated: when the ranks renumber their vertices, and how fast.
#pragma once

#include <future>

#include <freshet/group.hpp>

#include "engine/ingest/attendant.hpp"
#include "engine/ingest/graph_totals.hpp"
#include "partition/generations.hpp"

namespace freshet {

class Reclaimer {
 public:
  Reclaimer(Group& group, Writer& writer, Generations& stores)
      : group_(group), writer_(writer), stores_(stores) {}

  // Local, with the same figures on every rank. Renumbering costs time for each vertex and edge that is kept,
  // and each analysis a fresh start. So it waits until the isolated vertices have paid for that.
  void consider(GraphTotals const& all, std::uint64_t vertices_named) {
    constexpr std::uint64_t kLeastIsolated = 4096;
    constexpr std::uint64_t kEdgesForVertex = 8;
    under_way_ |=
        writer_.store().options.drop_isolated &&
        all.isolated > kLeastIsolated + all.connected + all.edges / kEdgesForVertex + vertices_named;
  }

  // Between two batches: a share of the work, in proportion to so many changes over all ranks. An exact
  // tracker must pass through every store, so the last step waits for one that is still on its way. Returns
  // whether the writers have moved on.
  bool step(std::uint64_t changes, Attendant& attendant) {
    constexpr std::int64_t kHalvesForChange = 16;
    if (!under_way_) return false;
    bool const is_done =
        writer_.renumber(kHalvesForChange * (static_cast<std::int64_t>(changes) / group_.size() + 1));
    if (!group_.all(is_done && !attendant.awaits_tracker(writer_.store()))) return false;
    attendant.look_at(writer_.store());
    freeing_ = std::async(std::launch::async, [old = writer_.move_on(stores_)]() mutable { old.reset(); });
    under_way_ = false;
    return true;
  }

 private:
  Group& group_;
  Writer& writer_;
  Generations& stores_;
  bool under_way_ = false;
  std::future<void> freeing_;
};

}  // namespace freshet
