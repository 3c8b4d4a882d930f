#include "kernels/communities/partition.hpp"

#include "base/runs.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet::communities {

Partition::Partition(Round& round, SimpleGraph const& graph, Units const* units,
                     FunctionRef<VertexId(Vertex)> leader, std::int64_t inside)
    : round_(round),
      graph_(graph),
      units_(units),
      now_(round.cover()),
      before_(round.cover()),
      new_disturbances_(round),
      disturbances_(round.cover()),
      inside_(inside) {
  Executor const exec(round.team());
  std::size_t const owned = round.cover().owned;
  ids_.resize(owned);
  volumes_.resize(owned);
  newest_subscriber_.resize(owned);
  growth_.resize(owned);
  exec.for_each("communities::start", owned_in(round.cover()), [&](Owned v) { ids_[v.index] = round.id(v); });
  // Only a community that is new to this rank takes one thread.
  auto const join_or_wait = [&](Vertex v) {
    VertexId const id = leader(v);
    now_[v] = before_[v] = Community{id.index.index};
    return id.owner != round.group().rank();
  };
  for (Vertex const v : exec.select("communities::join", vertices_in(round.cover()), join_or_wait))
    now_[v] = before_[v] = find(leader(v));
  for (Owned const v : round.owned()) growth_.add(of(v), degree(v));
  settle_volumes();
}

std::vector<Owned> Partition::vertices_with_edges() const {
  return Executor(round_.team()).select("communities::with_edges", owned_in(round_.cover()), [&](Owned v) {
    return degree(v) > 0;
  });
}

Community Partition::add(VertexId id) {
  ids_.push_back(id);
  volumes_.push_back(0);
  newest_subscriber_.push_back(0);
  growth_.resize(known());
  return static_cast<Community>(known() - 1);
}

Community Partition::create() { return add({{static_cast<std::int32_t>(known())}, round_.group().rank()}); }

Community Partition::find(VertexId id) {
  if (id.owner == round_.group().rank()) return Community{id.index.index};
  if (auto const community = foreign_.find(id)) return *community;
  foreign_.add(id, unsubscribed_.emplace_back(add(id)));
  return unsubscribed_.back();
}

void Partition::follow(std::span<ChangedRow const> changed) {
  adopt_new_vertices();
  if (units_ != nullptr) return follow_weights();
  Executor const exec(round_.team());
  inside_ += exec.reduce<std::int64_t>(
      "communities::follow", in_chunks(list_of(changed), 2048),
      [&](ChangedRow const& row, std::int64_t& inside) {
        auto const is_inside = [&, own = of(row.vertex)](Vertex v) { return of(v) == own; };
        inside += std::ranges::count_if(row.gained, is_inside) - std::ranges::count_if(row.lost, is_inside);
        new_disturbances_.of(exec.worker())
            .add(row.vertex, static_cast<std::uint32_t>(row.gained.size() + row.lost.size()));
      });
  for (ChangedRow const& row : changed)
    growth_.add(of(row.vertex), std::ssize(row.gained) - std::ssize(row.lost));
  settle_volumes();
}

// A change of weight counts as one disturbance, and as one more for each of the row's mean edges that it
// equals.
void Partition::follow_weights() {
  for (auto const& [v, neighbour, gain] : units_->changes()) {
    if (of(v) == of(neighbour)) inside_ += gain;
    growth_.add(of(v), gain);
    std::int64_t const edges = graph_.degrees()[v];
    std::int64_t const mean = std::max<std::int64_t>(1, degree(v) / std::max<std::int64_t>(1, edges));
    new_disturbances_.of(kLead).add(v,
                                    static_cast<std::uint32_t>(1 + std::min(edges, std::abs(gain) / mean)));
  }
  settle_volumes();
}

void Partition::adopt_new_vertices() {
  Cover const cover = round_.cover();
  std::int32_t const old_ghosts = now_.cover().ghosts;
  new_disturbances_.grow();
  disturbances_.grow(cover);
  before_.grow(cover);
  for (Owned const v : now_.grow(cover)) now_[v] = before_[v] = create();

  std::vector<VertexId> ghosts;
  for (std::int32_t next = old_ghosts; next < cover.ghosts; ++next) ghosts.push_back(round_.id(ghost(next)));
  std::int32_t next = old_ghosts;
  for (VertexId const community : ask_owners(round_.group(), ghosts, [&](Owned v) { return id(of(v)); })) {
    Vertex const v = ghost(next++);
    now_[v] = before_[v] = find(community);
  }
}

void Partition::apply(std::span<Move const> moves) {
  struct News {
    Vertex ghost;
    VertexId community;
  };
  Mail<News> news(round_.group().size());
  for (Move const& move : moves) {
    growth_.add(of(move.vertex), -degree(move.vertex));
    growth_.add(move.to, degree(move.vertex));
    now_[move.vertex] = move.to;
    moved_.push_back(move.vertex);
    round_.halo().for_each_mirror(move.vertex, [&](Halo::Mirror mirror) {
      news.post(mirror.rank, {mirror.ghost, id(move.to)});
    });
  }
  if (round_.group().exchange(news, moves.size()) == 0) return;
  news.read([&](News const& item) { now_[item.ghost] = find(item.community); });
  settle_volumes();
  recount_around(moves);
  for (Move const& move : moves) before_[move.vertex] = move.to;
  news.read([&](News const& item) { before_[item.ghost] = now_[item.ghost]; });
}

// A vertex that moved accounts for its own halves, and for those of neighbours that stayed.
void Partition::recount_around(std::span<Move const> moves) {
  std::vector<Owned> moved;
  moved.reserve(moves.size());
  for (Move const& move : moves) moved.push_back(move.vertex);
  PerWorker<std::int64_t> gained(round_.team().size());
  for_rows("communities::recount", list_of(moved),
           [&](Worker worker, Owned u, Neighbours row, RowUnits units) {
             Community const from = before_[u];
             Community const to = now_[u];
             std::int64_t change = 0;
             for (std::size_t i = 0; Vertex const v : row) {
               int const own_half = int{now_[v] == to} - int{before_[v] == from};
               change += units[i++] * (now_[v] == before_[v] ? 2 * own_half : own_half);
               if (now_[v] != to) new_disturbances_.of(worker).add(v, 1);
             }
             gained[worker] += change;
           });
  gained.for_each([&](std::int64_t change) { inside_ += change; });
}

// Growth goes to the owners, and the new volumes go from there to the subscribers.
void Partition::settle_volumes() {
  struct Message {
    Community community;  // as the receiver knows it
    std::optional<Community> subscribe_as;
    std::int64_t volume;
  };
  Group& group = round_.group();
  Mail<Message> messages(group.size());
  auto const tell_owner = [&](Community c, std::optional<Community> subscribe_as, std::int64_t growth) {
    messages.post(id(c).owner, {Community{id(c).index.index}, subscribe_as, growth});
  };
  for (Community const c : std::exchange(unsubscribed_, {})) tell_owner(c, c, 0);
  growth_.drain([&](Community c, std::int64_t growth) { tell_owner(c, std::nullopt, growth); });
  group.exchange(messages);

  for (Rank const from : group.ranks()) {
    for (Message const& message : messages.in[from]) {
      growth_.add(message.community, message.volume);
      if (!message.subscribe_as) continue;
      std::uint32_t& newest = newest_subscriber_[static_cast<std::size_t>(message.community)];
      subscribers_.push_back({from, *message.subscribe_as,
                              std::exchange(newest, static_cast<std::uint32_t>(subscribers_.size()))});
      messages.post(from,
                    {*message.subscribe_as, {}, volume(message.community)});  // a later message overrides it
    }
  }
  growth_.drain([&](Community c, std::int64_t growth) {
    if (growth == 0) return;
    std::int64_t& volume = volumes_[static_cast<std::size_t>(c)];
    squares_ += Wide{growth} * (2 * volume + growth);
    volume += growth;
    for (std::uint32_t at = newest_subscriber_[static_cast<std::size_t>(c)]; at != 0;
         at = subscribers_[at].next) {
      messages.post(subscribers_[at].rank, {subscribers_[at].community, {}, volume});
    }
  });
  group.exchange(messages);
  messages.read([&](Message const& message) {
    volumes_[static_cast<std::size_t>(message.community)] = message.volume;
  });
}

// A vertex waits until a share of its row has changed. So a change pays for reading a few halves, and not
// for the whole row of a hub.
std::vector<Owned> Partition::take_active() {
  constexpr std::int64_t kHalvesPerDisturbance = 32;
  auto const is_active = [&](Owned v) {
    return disturbances_[v] * kHalvesPerDisturbance > graph_.degrees()[v];
  };
  std::vector<Owned> active;
  new_disturbances_.collect([&](Owned v, std::uint32_t more) {
    disturbances_[v] += more;
    if (is_active(v)) active.push_back(v);
  });
  sort_unique(active);
  for (Owned const v : active) disturbances_[v] = 0;
  return active;
}

double Partition::modularity() {
  if (units_ != nullptr && units_->are_all_zero()) return 0;
  std::int64_t const inside = round_.group().sum(inside_);
  return communities::modularity(inside, round_.group().sum(squares_), halves());
}

std::vector<VertexId> Partition::least_members() {
  constexpr VertexId kNobody{{kMostVertices}, kRoot};
  struct Member {
    Owned community;
    VertexId vertex;
  };
  std::vector<VertexId> least(known(), kNobody);
  std::vector<VertexId> foreign;
  Mail<Member> members(round_.group().size());
  for (Owned const v : round_.owned()) {
    VertexId& first = least[static_cast<std::size_t>(of(v))];
    if (first != kNobody) continue;
    first = round_.id(v);
    VertexId const community = id(of(v));
    if (community.owner == first.owner) continue;
    foreign.push_back(community);
    members.post(community.owner, {community.index, first});
  }
  round_.group().exchange(members);
  members.read([&](Member const& member) {
    least[member.community.index] = std::min(least[member.community.index], member.vertex);
  });
  auto const answers = ask_owners(round_.group(), foreign, [&](Owned c) { return least[c.index]; });
  for (std::size_t i = 0; i < foreign.size(); ++i)
    least[static_cast<std::size_t>(find(foreign[i]))] = answers[i];
  return least;
}

}  // namespace freshet::communities
