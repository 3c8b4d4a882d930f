// Gives each community an id that lasts from round to round.
//
// A community of the last round passes its id on if most of it is in one of this round, and makes up most of
// that. Both follow from how many vertices have gone from each community to each other, so a tracked round
// pays only for those that have moved. A community's owner keeps its id and its size.
#pragma once

#include "base/packing.hpp"
#include "kernels/communities/partition.hpp"

namespace freshet::communities {

class Lineage {
 public:
  // Both are collective, and give the facts `merged` and `split`. The first is for a partition that has been
  // made anew, and the second for the same one, in which no other vertices have moved, come or gone.
  Facts follow_all(Partition const& partition);
  Facts follow(Partition const& partition, std::span<Owned const> suspects);

  // ---- Local.

  [[nodiscard]] std::int64_t id(Owned v) const { return ids_.find(members_[v.index].community).value(); }

  // As for an Analysis. Vertices go by their names there.
  [[nodiscard]] std::string learnt() const;
  void recall(std::string_view learnt, Rank rank, int ranks);
  void allow_for_lost_rounds();

 private:
  // A community's VertexId in its Partition; or, while there is a past by names, its id.
  using Key = std::uint64_t;
  static constexpr Key kNone = ~Key{0};

  struct Member {
    Key community = kNone;
    std::uint64_t name = 0;
  };
  struct Record {
    std::int64_t id = 0;
    std::int64_t size = 0;
  };
  struct Flow {
    Key from;
    Key to;
    std::int64_t count;
  };
  // Of a flow, at the owner of the community that it goes to.
  struct Arrival {
    Key to;
    Record from;  // the id is 0 for new vertices
    std::int64_t count;
    bool has_stayed;
  };
  struct News {
    enum class Kind : std::uint64_t { merged, split, renamed };
    Kind kind;
    std::int64_t id;
    Key community = kNone;
  };
  using Counts = IdMap<std::int64_t, std::array<Key, 2>>;

  static Key key_of(Partition const& partition, Owned v);
  Facts settle(Round& round, Counts const& counts, bool is_fresh);
  std::vector<Arrival> trace(Group& group, Counts const& counts);
  std::vector<News> assign_ids(Group& group, std::vector<Arrival> arrivals);
  Record& record_of(Key community);

  std::vector<Member> members_;              // by owned vertex, as of the last round
  IdMap<std::int64_t, Key> ids_;             // of their communities
  std::vector<Record> records_;              // of the communities that this rank owns
  std::optional<std::vector<Member>> past_;  // from another store or run, until the next round
  std::int64_t next_id_ = 1;
};

}  // namespace freshet::communities
