#include "kernels/paths/repair.hpp"

#include "base/prefetch.hpp"
#include "kernels/exec/worklist.hpp"
#include "kernels/graph/readers.hpp"

namespace freshet {
namespace {

// Repair may read this share of the arcs, and always this many halves.
constexpr double kMostRepair = 0.25;
constexpr double kLeastBudget = 10'000;
constexpr double kRowOverhead = 16;
// Depths in a spanning tree only creep up, so past this it is grown anew.
constexpr std::int32_t kDeepest = 1 << 30;
constexpr Owned kNoHeir{-1};

}  // namespace

bool Repair::improves(Place parent, Place child) const {
  if (parent.depth == kUnreached || child.depth == kUnreached) return parent.depth != kUnreached;
  if (labels_ == nullptr) return parent.depth + 1 < child.depth;
  return parent.label != child.label && labels_->precedes(parent.label, child.label);
}

void Repair::set(Vertex v, Place place) {
  trees_.depth[v] = place.depth;
  if (labels_ != nullptr) labels_->of[v] = place.label;
}

void Repair::attach(Owned v, Vertex parent, Place place) {
  new_roots_ += static_cast<int>(place.depth == 0) - static_cast<int>(trees_.depth[v] == 0);
  if (place.depth > kDeepest) work_ += budget_;
  set(v, place);
  trees_.parent[v] = parent;
  queue_.push_back(v);
}

void Repair::offer(Owned v, Vertex parent, Place from) {
  if (!improves(from, place(v))) return;
  attach(v, parent, {from.label, from.depth + 1});
  moved_.push_back(v);
}

// Tells v's mirrors of its place, and calls `inherit` for the neighbours ahead that it `concerns`, here or
// on their owners.
template <class Concerns, class Inherit>
void Repair::announce(Round& round, Owned v, Concerns const& concerns, Inherit const& inherit) {
  Place const now = place(v);
  round.halo().for_each_mirror(v, [&](Halo::Mirror mirror) {
    mail_->post(mirror.rank, {mirror.ghost, kNoHeir, now});
  });
  Neighbours const ahead = trees_.ahead(round.readers().exact(kLead), v);
  work_ += static_cast<double>(ahead.size()) + kRowOverhead;
  for (Vertex const next : ahead) {
    if (!concerns(next)) continue;
    VertexId const id = round.id(next);
    if (next.is_ghost()) {
      mail_->post(id.owner, {aliases_.at(round, v, id.owner).value(), id.index, now});
    } else {
      inherit(id.index, v, now);
    }
  }
}

// Handles the queue, and what that adds to it on any rank, until all is quiet or the budget is spent.
template <class Handle, class Inherit>
bool Repair::settle(Round& round, Handle const& handle, Inherit const& inherit) {
  struct Effort {
    double work;
    double posted;
    Effort operator+(Effort const& other) const { return {work + other.work, posted + other.posted}; }
  };
  for (;;) {
    for (std::size_t i = 0; i < queue_.size() && work_ <= budget_; ++i) handle(Owned{queue_[i]});
    queue_.clear();
    Effort mine{work_, 0};
    for (auto const& notes : mail_->out) mine.posted += static_cast<double>(notes.size());
    Effort const all = round.group().exchange(*mail_, mine);
    if (all.work > budget_) return false;
    if (all.posted == 0) return true;
    mail_->read([&](Note const& note) {
      note.heir == kNoHeir ? set(note.ghost, note.place) : inherit(note.heir, note.ghost, note.place);
    });
  }
}

bool Repair::run(Round& round, FunctionRef<bool(Owned)> is_source) {
  mail_.emplace(round.group().size());
  aliases_ = {};
  queue_.clear();
  moved_.clear();
  work_ = 0;
  new_roots_ = 0;
  budget_ = std::max(kLeastBudget, kMostRepair * trees_.arcs);
  admit_new_vertices(round);
  sort_changes(round);

  auto const orphan = [&](Owned v, Vertex parent, Place /*from*/) {
    if (trees_.parent[v] == parent) queue_.push_back(v);
  };
  auto const look_for_parent = [&](Owned v) {
    std::int32_t const depth = trees_.depth[v];
    if (depth == kUnreached || adopt(round, v)) return;
    trees_.depth[v] = kUnreached;
    moved_.push_back(v);
    announce(
        round, v, [&](Vertex next) { return trees_.depth[next] > depth && trees_.depth[next] != kUnreached; },
        orphan);
  };
  if (!settle(round, look_for_parent, orphan)) return false;

  for (Owned const v : moved_) find_place(round, v, labels_ != nullptr || is_source(v));
  offer_new_edges(round);
  auto const inherit = [&](Owned v, Vertex parent, Place from) { offer(v, parent, from); };
  auto const pass_on = [&](Owned v) {
    announce(
        round, v, [&, from = place(v)](Vertex next) { return improves(from, place(next)); }, inherit);
  };
  return settle(round, pass_on, inherit);
}

// New owned vertices start as lost ones. New ghosts may be old vertices, with a place already.
void Repair::admit_new_vertices(Round& round) {
  Cover const before = trees_.depth.cover();
  Cover const cover = round.cover();
  trees_.parent.grow({cover.owned, 0});
  if (labels_ != nullptr) labels_->of.grow(cover);
  for (Owned const v : trees_.depth.grow(cover, kUnreached)) moved_.push_back(v);
  if (Presence const* const presence = round.readers().presence()) {  // a source may be back
    auto const is_old_and_lost = [&](Owned v) { return before.has(v) && trees_.depth[v] == kUnreached; };
    std::ranges::copy_if(presence->came(), std::back_inserter(moved_), is_old_and_lost);
  }

  std::vector<VertexId> ghosts;
  for (std::int32_t i = before.ghosts; i < cover.ghosts; ++i) ghosts.push_back(round.id(ghost(i)));
  struct Growth {
    double arcs;
    std::size_t ghosts;
    Growth operator+(Growth const& other) const { return {arcs + other.arcs, ghosts + other.ghosts}; }
  } mine{0, ghosts.size()};
  auto const count = [](LoggedHalf const& half, std::int64_t& arcs) {
    arcs += int{half.side == Side::out} * (2 * int{half.inserted} - 1);
  };
  mine.arcs = static_cast<double>(
      Executor(round.team()).reduce<std::int64_t>("repair::arcs", list_of(round.changes()), count));
  Growth const all = round.group().sum(mine);
  trees_.arcs += all.arcs;
  if (all.ghosts == 0) return;
  std::int32_t ordinal = before.ghosts;
  for (Place const& known : ask_owners(round.group(), ghosts, [&](Owned v) { return place(v); })) {
    set(ghost(ordinal++), known);
  }
}

// Queues the orphans, and keeps the new edges that may be a better way to a vertex. Those to or from a
// vertex that is lost later need no keeping, since it looks at all its neighbours.
void Repair::sort_changes(Round& round) {
  constexpr std::size_t kAhead = 16;
  bool const any_side = trees_.heading == Heading::either || !round.directed();
  std::span<LoggedHalf const> const changes = round.changes();
  auto const state_of = [&](Vertex v) -> void const* {
    if (labels_ != nullptr) return &labels_->of[v];
    return &trees_.depth[v];
  };
  Executor const exec(round.team());
  Worklist<LoggedHalf> relevant(exec);
  exec.for_each(
      "repair::sort_changes", indices(changes.size()), [&](std::size_t i) __attribute__((always_inline)) {
        if (i + kAhead < changes.size()) {
          LoggedHalf const& soon = changes[i + kAhead];
          prefetch_line(soon.inserted ? state_of(soon.row) : &trees_.parent[soon.row]);
          prefetch_line(state_of(soon.neighbour));
        }
        LoggedHalf const& half = changes[i];
        if (!any_side && half.side == trees_.onward()) return;
        if (!half.inserted) {
          if (trees_.parent[half.row] == half.neighbour) relevant.push(half);
        } else if (labels_ == nullptr || labels_->of[half.row] != labels_->of[half.neighbour]) {
          if (improves(place(half.neighbour), place(half.row))) relevant.push(half);
        }
      });
  inserted_.clear();
  for (LoggedHalf const& half : relevant.take_to_host())
    half.inserted ? inserted_.push_back(half) : queue_.push_back(half.row);
}

bool Repair::adopt(Round& round, Owned v) {
  Place const mine = place(v);
  Neighbours const behind = trees_.behind(round.readers().exact(kLead), v);
  work_ += static_cast<double>(behind.size()) + kRowOverhead;
  auto const found = std::ranges::find_if(
      behind, [&](Vertex u) { return trees_.depth[u] < mine.depth && place(u).label == mine.label; });
  if (found != behind.end()) trees_.parent[v] = *found;
  return found != behind.end();
}

void Repair::find_place(Round& round, Owned v, bool may_be_root) {
  Place best{labels_ != nullptr ? round.id(v) : VertexId{}, may_be_root ? 0 : kUnreached};
  Vertex parent = v;
  for (Vertex const u : trees_.behind(round.readers().exact(kLead), v)) {
    Place const from = place(u);
    if (improves(from, best) || (from.label == best.label && from.depth < best.depth - 1)) {
      best = {from.label, from.depth + 1};
      parent = u;
    }
  }
  if (best.depth != kUnreached) attach(v, parent, best);
}

void Repair::offer_new_edges(Round& round) {
  for (LoggedHalf const& half : inserted_) {
    Place const from = place(half.neighbour);
    // The edge may have gone again within the round.
    if (improves(from, place(half.row)) &&
        round.readers().exact(kLead).contains(half.row, half.side, half.neighbour)) {
      offer(half.row, half.neighbour, from);
    }
  }
}

}  // namespace freshet
