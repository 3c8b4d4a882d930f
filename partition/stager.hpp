// Turns the names of changes into indices, and queues each half for the lane of its row.
//
// All writers look up the names of a large block. One then adds the new names, in stream order, so the
// indices do not depend on the number of writers. Then all hand out the halves.
#pragma once

#include <span>
#include <vector>

#include "base/fork_join.hpp"
#include "partition/lane.hpp"

namespace freshet {

class Stager {
 public:
  Stager(LaneRules const& rules, std::span<Lane> lanes, ForkJoin& writers);

  // A change's offset is `offset` + its index.
  void stage(ChangeBlock const& block, std::uint32_t offset);

 private:
  struct Hashes {
    std::uint64_t source;
    std::uint64_t target;
  };
  // Of a change.
  struct Ends {
    Vertex source{};
    Vertex target{};
    StagedHalf::Kind kind = StagedHalf::Kind::insert;
    bool has_source = false;  // its half belongs on this rank
    bool has_target = false;
    bool forward = false;  // the source's half is the primary one

    [[nodiscard]] StagedHalf near_half(std::uint32_t offset) const {
      return {source.owned(), target, offset, kind, Side::out, forward};
    }
    [[nodiscard]] StagedHalf far_half(std::uint32_t offset, Side side) const {
      return {target.owned(), source, offset, kind, side, !forward};
    }
  };
  // One writer's share of a block.
  struct alignas(kCacheLine) Part {
    std::vector<std::uint32_t> unknown;  // the changes with a name that the table lacks
    std::vector<std::size_t> places;     // for each lane, first the number of its halves and then their place
  };
  enum class NewNames { added, left };

  template <bool WithTexts>
  void stage_alone(ChangeBlock const& block, std::uint32_t offset);
  template <bool WithTexts, bool Detailed>
  void stage_in_one_lane(ChangeBlock const& block, std::uint32_t offset);
  template <bool WithTexts>
  void stage_together(ChangeBlock const& block, std::uint32_t offset);
  template <bool WithTexts, NewNames Names, class Places, class Take>
  void look_up(ChangeBlock const& block, Places const& places, Take const& take);
  [[gnu::noinline]] Ends unusual_ends(Op op, Name source, Name target, bool are_known, Ends ends);
  [[nodiscard]] Detail detail_of(ChangeBlock const& block, std::size_t i) const;
  [[gnu::always_inline]] inline void queue(ChangeBlock const& block, std::size_t i, Ends ends,
                                           std::uint32_t offset, std::size_t* places);

  LaneRules const& rules_;
  std::span<Lane> lanes_;
  ForkJoin& writers_;
  bool detailed_ = false;
  std::vector<Ends> ends_;
  std::vector<Part> parts_;
};

}  // namespace freshet
