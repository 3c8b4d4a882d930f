#include "kernels/communities/lineage.hpp"

#include <numeric>

namespace freshet::communities {
namespace {

VertexId place_of(std::uint64_t key) { return std::bit_cast<VertexId>(key); }

Rank keeper_of(std::uint64_t id, Group const& group) { return Rank{static_cast<int>(id % group.size())}; }

std::uint64_t code_of(Round const& round, Owned v) { return std::min(round.name(v).code, ~std::uint64_t{1}); }

// Calls `visit(run)` for each run of sorted items that have one key.
template <class Item, class KeyOf, class Visit>
void for_each_run(std::vector<Item>& items, KeyOf const& key_of, Visit const& visit) {
  std::ranges::sort(items, {}, key_of);
  for (auto first = items.begin(), end = first; first != items.end(); first = end) {
    while (end != items.end() && std::invoke(key_of, *end) == std::invoke(key_of, *first)) ++end;
    visit(std::span<Item const>(first, end));
  }
}

struct Most {
  std::int64_t value;
  Most operator+(Most other) const { return {std::max(value, other.value)}; }
};

}  // namespace

Lineage::Key Lineage::key_of(Partition const& partition, Owned v) {
  return partition.round().includes(v) ? std::bit_cast<Key>(partition.id(partition.of(v))) : kNone;
}

Lineage::Record& Lineage::record_of(Key community) {
  auto const index = static_cast<std::size_t>(place_of(community).index.index);
  if (index >= records_.size()) records_.resize(index + 1);
  return records_[index];
}

// The members change only once the collectives are through, so a round that fails leaves them as they were.
Facts Lineage::follow_all(Partition const& partition) {
  Round& round = partition.round();
  Counts counts;
  IdMap<Key, std::uint64_t> by_name;
  if (past_) {
    by_name.reserve(past_->size());
    for (Member const& member : *past_) by_name[member.name] = member.community;
  }
  std::vector<Member> now(round.cover().owned);
  for (Owned const v : round.owned()) {
    bool const is_known = v.index < std::ssize(members_);
    Member const member{key_of(partition, v), is_known ? members_[v.index].name : code_of(round, v)};
    Key before = is_known ? members_[v.index].community : kNone;
    if (std::optional<Key> const id = by_name.find(member.name)) before = *id, by_name.erase(member.name);
    if (before != kNone || member.community != kNone) ++counts[{before, member.community}];
    now[v.index] = member;
  }
  by_name.for_each([&](std::uint64_t /*name*/, Key id) { ++counts[{id, kNone}]; });
  Facts facts = settle(round, counts, true);
  members_ = std::move(now);
  past_.reset();
  return facts;
}

Facts Lineage::follow(Partition const& partition, std::span<Owned const> suspects) {
  Round& round = partition.round();
  std::vector<Owned> moved;
  for (Owned v{static_cast<std::int32_t>(members_.size())}; v.index < round.cover().owned; ++v.index) {
    members_.push_back({kNone, code_of(round, v)});
    moved.push_back(v);
  }
  std::ranges::copy_if(suspects, std::back_inserter(moved),
                       [&](Owned v) { return key_of(partition, v) != members_[v.index].community; });
  std::ranges::sort(moved, {}, &Owned::index);
  moved.erase(std::unique(moved.begin(), moved.end()), moved.end());
  Counts counts;
  for (Owned const v : moved) {
    if (Key const now = key_of(partition, v); now != members_[v.index].community)
      ++counts[{members_[v.index].community, now}];
  }
  Facts facts = settle(round, counts, false);
  for (Owned const v : moved) members_[v.index].community = key_of(partition, v);
  return facts;
}

Facts Lineage::settle(Round& round, Counts const& counts, bool is_fresh) {
  Group& group = round.group();
  std::vector<std::int64_t> merged;
  std::vector<std::int64_t> split;
  if (group.any(counts.size() > 0)) {
    std::vector<News> const news = group.gather_everywhere(assign_ids(group, trace(group, counts)));
    std::vector<VertexId> entered;
    counts.for_each([&](std::array<Key, 2> ends, std::int64_t /*count*/) {
      if (ends[1] != kNone) entered.push_back(place_of(ends[1]));
    });
    std::vector<std::int64_t> const ids =
        ask_owners(group, entered, [&](Owned at) { return records_[at.index].id; });
    if (is_fresh) ids_ = {};
    for (std::size_t i = 0; i < ids.size(); ++i) ids_[std::bit_cast<Key>(entered[i])] = ids[i];
    for (auto const& [kind, id, community] : news) {
      if (kind != News::Kind::renamed) (kind == News::Kind::merged ? merged : split).push_back(id);
      if (kind == News::Kind::renamed && ids_.find(community)) ids_[community] = id;
    }
  }
  std::ranges::sort(merged);
  std::ranges::sort(split);
  return {{"merged", std::move(merged)}, {"split", std::move(split)}};
}

// The owner of each community that vertices have left says where its members are now, and drops its record.
std::vector<Lineage::Arrival> Lineage::trace(Group& group, Counts const& counts) {
  Mail<Flow> flows(group.size());
  counts.for_each([&](std::array<Key, 2> ends, std::int64_t count) {
    Rank const owner = ends[0] == kNone ? group.rank()
                       : past_          ? keeper_of(ends[0], group)
                                        : place_of(ends[0]).owner;
    flows.post(owner, {ends[0], ends[1], count});
  });
  group.exchange(flows);

  Mail<Arrival> arrivals(group.size());
  std::vector<Flow> all = flows.take_all();
  for_each_run(all, &Flow::from, [&](std::span<Flow const> leaving) {
    Key const from = leaving[0].from;
    std::int64_t left = 0;
    for (Flow const& flow : leaving) left += flow.count;
    Record const record = from == kNone ? Record{0, left}
                          : past_       ? Record{static_cast<std::int64_t>(from), left}
                                        : std::exchange(record_of(from), {});
    if (record.size > left) arrivals.post(group.rank(), {from, record, record.size - left, true});
    for (Flow const& flow : leaving) {
      if (flow.to != kNone) arrivals.post(place_of(flow.to).owner, {flow.to, record, flow.count, false});
    }
  });
  group.exchange(arrivals);
  return arrivals.take_all();
}

// New ids go by falling size, and the ranks take turns.
std::vector<Lineage::News> Lineage::assign_ids(Group& group, std::vector<Arrival> arrivals) {
  std::vector<News> news;
  std::vector<Key> newborn;
  std::vector<Key> renamed;
  Mail<std::int64_t> parents(group.size());  // an id, for each community that is mostly of its members
  for_each_run(arrivals, &Arrival::to, [&](std::span<Arrival const> coming) {
    Key const community = coming[0].to;
    Record& record = record_of(community);
    std::vector<Arrival> parts(coming.begin(), coming.end());
    if (record.size > 0) parts.push_back({community, record, record.size, true});
    record = {};
    for (Arrival const& part : parts) record.size += part.count;
    std::vector<std::int64_t> joined;
    for_each_run(
        parts, [](Arrival const& part) { return part.from.id; },
        [&](std::span<Arrival const> of_one) {
          auto const [id, size] = of_one[0].from;
          std::int64_t shared = 0;
          for (Arrival const& part : of_one) shared += part.count;
          if (id == 0) return;
          if (2 * shared > size) joined.push_back(id);
          if (2 * shared > record.size) parents.post(keeper_of(id, group), id);
          if (2 * shared > std::max(size, record.size)) record.id = id;
        });
    if (joined.size() > 1) {
      for (std::int64_t const id : joined) news.push_back({News::Kind::merged, id});
    }
    if (record.id == 0) newborn.push_back(community);
    if (std::ranges::any_of(
            parts, [&](Arrival const& part) { return part.has_stayed && part.from.id != record.id; }))
      renamed.push_back(community);
  });

  std::int64_t const most = group.exchange(parents, Most{std::ssize(newborn)}).value;
  std::vector<std::int64_t> all = parents.take_all();
  for_each_run(all, std::identity(), [&](std::span<std::int64_t const> children) {
    if (children.size() > 1) news.push_back({News::Kind::split, children[0]});
  });
  std::ranges::stable_sort(newborn, std::greater(), [&](Key community) { return record_of(community).size; });
  for (std::int64_t id = next_id_ + number(group.rank()); Key const community : newborn)
    record_of(community).id = std::exchange(id, id + group.size());
  next_id_ += most * group.size();
  for (Key const community : renamed)
    news.push_back({News::Kind::renamed, record_of(community).id, community});
  return news;
}

// The next id, and then the code of a name and an id for each vertex.
std::string Lineage::learnt() const {
  std::string bytes;
  put(bytes, next_id_);
  for (Member const& member : past_ ? *past_ : members_) {
    if (member.community == kNone) continue;
    put(bytes, member.name);
    put(bytes, past_ ? member.community : static_cast<Key>(ids_.find(member.community).value()));
  }
  return bytes;
}

void Lineage::recall(std::string_view learnt, Rank rank, int ranks) {
  Unpacker bytes(learnt);
  next_id_ = std::max(next_id_, bytes.take<std::int64_t>());
  std::vector<Member>& past = past_ ? *past_ : past_.emplace();
  for (std::size_t left = learnt.size() / sizeof(Member); left > 0; --left) {
    auto const name = bytes.take<std::uint64_t>();
    auto const id = bytes.take<Key>();
    if (owner_of(Name{name, {}}, ranks) == rank) past.push_back({id, name});
  }
}

// So that none of the ids that those rounds gave out comes to mean another community.
void Lineage::allow_for_lost_rounds() {
  constexpr std::int64_t kMostLost = 1'000'000'000;
  next_id_ =
      (next_id_ / kMostLost + 1 + static_cast<int>(next_id_ % kMostLost > kMostLost / 2)) * kMostLost + 1;
}

}  // namespace freshet::communities
