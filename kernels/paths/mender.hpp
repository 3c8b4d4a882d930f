// Mends a forest after a round's changes, working only around them (Ramalingam and Reps, 1996). A rule says
// what a path costs, and so which forest it is; rules.hpp lists what a rule has.
//
// A vertex's label is the cost of its path and its depth. A parent's label comes before its child's, by cost
// and then by depth, so there are no circles. A change matters only if it worsens the edge to a parent, or
// offers a better path. An *orphan* adopts a neighbour that comes before it and gives the same cost. If there
// is none it is *lost*, and orphans its own children. Then the lost vertices, and the ends of changed edges,
// take the best that a neighbour offers and pass it on. Exact because every row is read as it was at the
// round's position.
//
// Workers read the rows of many vertices at once, and the analysis's own thread acts on what they find.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/prefetch.hpp"
#include "kernels/exec/worklist.hpp"
#include "kernels/paths/rules.hpp"

namespace freshet {

// Methods that take a Round are collective, unless they say otherwise.
template <class Rule>
class Mender {
 public:
  using Cost = typename Rule::Cost;
  using Edge = typename Rule::Edge;
  static constexpr bool kHasCosts = !std::is_empty_v<Cost>;

  struct Label {
    [[no_unique_address]] Cost cost{};
    std::int32_t depth = kUnreached;

    [[nodiscard]] bool has_path() const { return depth != kUnreached; }
    bool operator==(Label const&) const = default;
  };

  explicit Mender(Rule& rule) : rule_(rule), trees_(rule.trees) {}

  // Grows the trees from scratch. A rule that has a faster search of its own can fill its trees by that
  // instead.
  void search(Round& round, std::vector<Owned> const& roots);

  // ---- A later round, in this order.

  // Takes in the round's new vertices.
  void begin(Round& round);
  // Local. Sorts out changes, each of which the rule can turn into an EdgeChange.
  template <class Item>
  void take_changes(Round& round, std::span<Item const> items);
  // Local. The vertex is to leave its tree, whatever edges it has.
  void uproot(Round& round, Owned v) { lose(round, v); }
  // Mends the trees. Returns false if they are to be grown anew, since that is cheaper or they have become
  // too deep.
  [[nodiscard]] bool mend(Round& round);

  // ---- For those who go on from there.

  // Local. These vertices are to look for a parent in the next mend(), which has more edges or roots than the
  // last.
  void look_again(std::span<Owned const> vertices) { lost_.assign(vertices.begin(), vertices.end()); }
  // Local. Gives a vertex a path that was found in another way. share() must follow.
  void place(Round& round, Owned v, Vertex parent, Label label) {
    attach(v, parent, label);
    tell_mirrors(round, v);
  }
  // Sends the labels that place() has given to the vertices' mirrors. Returns the sum of all ranks' terms.
  template <class Term>
  Term share(Round& round, Term term) {
    term = round.group().exchange(mail_.value(), term);
    mail_.value().read([&](Message const& message) { set(message.ghost, message.label); });
    return term;
  }

  // ---- Local.

  [[nodiscard]] Label label(Vertex v) const {
    if constexpr (kHasCosts) return {rule_.costs[v], trees_.depth[v]};
    return {{}, trees_.depth[v]};
  }
  // The owned vertices whose label has changed since begin() or forget_moves(), some more than once.
  [[nodiscard]] std::vector<Owned> const& moved() const { return moved_; }
  void forget_moves() { moved_.clear(); }
  // By how many the roots of all ranks have grown from begin() to the end of mend(), less those left out.
  [[nodiscard]] std::int64_t new_roots() const { return all_.new_roots; }
  void leave_out_roots(std::int64_t count) { effort_.new_roots -= count; }

 private:
  // What a worker has found: `vertex` could have this parent and label, or is concerned by its parent's loss.
  struct Link {
    Vertex vertex;
    Vertex parent;
    Label label;
  };
  // A ghost's new label; or, for an owned `child`, a Link with that ghost as the parent.
  struct Message {
    Vertex ghost;
    Owned child;
    Label label;
  };
  struct Labelled {
    Owned vertex;
    Label label;  // for one that waits to pass it on, out of date if the vertex has another by then
  };
  // All that the ranks tell each other while they mend. It travels with the mail.
  struct Effort {
    double work = 0;  // halves read
    std::int64_t new_roots = 0;
    std::int64_t new_arcs = 0;  // that Trees::arcs lacks
    bool has_links = false;     // in the mail. A ghost's label alone gives no rank more to do
    bool may_spread = false;
    bool is_too_deep = false;

    Effort operator+(Effort const& other) const {
      return {work + other.work,
              new_roots + other.new_roots,
              new_arcs + other.new_arcs,
              has_links || other.has_links,
              may_spread || other.may_spread,
              is_too_deep || other.is_too_deep};
    }
  };

  static constexpr Owned kNoChild{-1};
  static constexpr std::size_t kRowsForWorker = 256;
  static constexpr double kRowOverhead = 16;  // in halves
  // Mending may read this share of the arcs, and always this many halves.
  static constexpr double kShareInBudget = 0.25;
  static constexpr double kLeastBudget = 10'000;
  static constexpr std::int32_t kDeepest = 1 << 30;  // depths that are no distances only creep up

  [[nodiscard]] bool precedes(Label a, Label b) const {
    return a.cost == b.cost ? a.depth < b.depth : rule_.is_less(a.cost, b.cost);
  }
  [[nodiscard]] bool improves(Label offered, Label held) const {
    if (!offered.has_path() || !held.has_path()) return offered.has_path();
    return offered.cost == held.cost ? Rule::kCountsHops && offered.depth < held.depth
                                     : rule_.is_less(offered.cost, held.cost);
  }
  [[nodiscard]] Label extended(Label from, Edge const& edge) const {
    auto const cost = from.has_path() ? rule_.extend(from.cost, edge) : std::nullopt;
    return cost ? Label{*cost, from.depth + 1} : Label{};
  }
  [[nodiscard, gnu::always_inline]] bool is_promising(LoggedHalf const& half, Edge const& edge) const {
    if (rule_.are_alike(half.neighbour, half.row)) return false;
    Label const from = label(half.neighbour);
    Label const held = label(half.row);
    if constexpr (Rule::kCountsHops && !kHasCosts) return std::int64_t{from.depth} + 1 < held.depth;
    return improves(extended(from, edge), held);
  }
  [[nodiscard]] auto is_later() const {
    return [this](Labelled const& a, Labelled const& b) { return precedes(b.label, a.label); };
  }
  [[nodiscard]] bool gives_up(Effort const& effort) const {
    return Rule::kHasFasterSearch && effort.work > budget_;
  }

  void set(Vertex v, Label label) {
    trees_.depth[v] = label.depth;
    if constexpr (kHasCosts) rule_.costs[v] = label.cost;
  }
  void attach(Owned v, Vertex parent, Label label) {
    effort_.new_roots += static_cast<int>(label.depth == 0) - static_cast<int>(trees_.depth[v] == 0);
    effort_.is_too_deep |= label.has_path() && label.depth > kDeepest;
    set(v, label);
    trees_.parent[v] = parent;
    if (!is_from_scratch_) moved_.push_back(v);
  }
  void tell_mirrors(Round& round, Owned v) {
    round.halo().for_each_mirror(v, [&](Halo::Mirror mirror) {
      mail_.value().post(mirror.rank, {mirror.ghost, kNoChild, label(v)});
    });
  }
  void tell_owner(Round& round, Link const& link) {
    VertexId const id = round.id(link.vertex);
    Vertex const alias = round.readers().aliases(kLead).at(round, link.parent.owned(), id.owner).value();
    mail_.value().post(id.owner, {alias, id.index, link.label});
    effort_.has_links = true;
  }

  void start(Round& round, bool is_from_scratch);
  void admit_new_vertices(Round& round);
  void lose(Round& round, Owned v);
  void offer(Round& round, Link const& link);
  bool find_lost(Round& round);
  void look_around(Round& round);
  void offer_changed_edges(Round& round);
  bool spread(Round& round);
  void pass_on_some(Round& round);
  template <class Work, class Take>
  bool settle(Round& round, Work const& work, Take const& take);
  template <class Item, class Read, class Take>
  void read_rows(Round& round, char const* label, std::span<Item const> items, Read const& read,
                 Take const& take);

  Rule& rule_;
  Trees& trees_;
  std::optional<Mail<Message>> mail_;
  std::vector<Owned> orphans_;
  std::vector<Owned> lost_;
  std::vector<Owned> moved_;
  std::vector<std::pair<LoggedHalf, Edge>> promising_;  // by which a row's vertex may do better
  std::vector<Labelled> waiting_;                       // to be passed on; a heap if the best go first
  std::vector<Labelled> batch_;                         // those whose rows ahead are read next
  Effort effort_;                                       // this rank's, in this mend()
  Effort all_;                                          // by the last exchange
  double budget_ = 0;
  bool is_from_scratch_ = false;
};

template <class Rule>
void Mender<Rule>::start(Round& round, bool is_from_scratch) {
  mail_.emplace(round.group().size());
  orphans_.clear();
  lost_.clear();
  moved_.clear();
  promising_.clear();
  waiting_.clear();
  batch_.clear();
  effort_ = {};
  is_from_scratch_ = is_from_scratch;
  trees_.parent.grow({round.cover().owned, 0});
  if constexpr (kHasCosts) rule_.costs.grow(round.cover());
}

template <class Rule>
void Mender<Rule>::search(Round& round, std::vector<Owned> const& roots) {
  start(round, true);
  trees_.depth.reset(round.cover(), kUnreached);
  for (Owned const root : roots) offer(round, {root, root, {rule_.root_cost(round, root, true).value(), 0}});
  budget_ = std::numeric_limits<double>::infinity();
  spread(round);
  trees_.arcs = all_.work;
  round.halo().fill_ghosts(trees_.depth);
  if constexpr (kHasCosts) round.halo().fill_ghosts(rule_.costs);
  trees_.filled = round.halo().extent();
  waiting_ = batch_ = std::vector<Labelled>();
}

template <class Rule>
void Mender<Rule>::begin(Round& round) {
  start(round, false);
  admit_new_vertices(round);
  budget_ = std::max(kLeastBudget, kShareInBudget * trees_.arcs);
}

// All edges of a new vertex are among the changes, so it need not read its rows. A root that is back after it
// was dropped has mirrors to tell, though. And a new ghost may be an old vertex, with a label already.
template <class Rule>
void Mender<Rule>::admit_new_vertices(Round& round) {
  Cover const before = trees_.depth.cover();
  for (Owned const v : trees_.depth.grow(round.cover(), kUnreached)) {
    if (auto const cost = rule_.root_cost(round, v, true)) attach(v, v, {*cost, 0});
  }
  if (Presence const* const presence = round.readers().presence()) {
    for (Owned const v : presence->came()) {
      if (!before.has(v) || label(v).has_path()) continue;
      if (auto const cost = rule_.root_cost(round, v, true)) offer(round, {v, v, {*cost, 0}});
    }
  }

  auto const count = [](LoggedHalf const& half, std::int64_t& arcs) {
    arcs += int{half.side == Side::out} * (2 * int{half.inserted} - 1);
  };
  effort_.new_arcs =
      Executor(round.team()).reduce<std::int64_t>("mender::arcs", list_of(round.changes()), count);
  round.halo().fill_new_ghosts(
      trees_.filled, [&](Owned v) { return label(v); },
      [&](Vertex v, Label known) {
        if (!before.has(v)) set(v, known);
      });
}

// A changed edge to or from a vertex that moves later needs no keeping, since that one reads its rows.
template <class Rule>
template <class Item>
void Mender<Rule>::take_changes(Round& round, std::span<Item const> items) {
  constexpr std::size_t kAhead = 16;
  auto const place_of_label = [&](Vertex v) -> void const* {
    if constexpr (kHasCosts) return &rule_.costs[v];
    return &trees_.depth[v];
  };
  Executor const exec(round.team());
  Worklist<std::size_t> relevant(exec);
  exec.for_each(
      "mender::take_changes", indices(items.size()), [&](std::size_t i) __attribute__((always_inline)) {
        if (i + kAhead < items.size()) {
          LoggedHalf const& soon = half_of(items[i + kAhead]);
          prefetch_line(soon.inserted ? place_of_label(soon.row) : &trees_.parent[soon.row]);
          prefetch_line(place_of_label(soon.neighbour));
        }
        LoggedHalf const& half = half_of(items[i]);
        if (!trees_.leads(round, half, Way::behind)) return;
        auto const [is_worse, is_better, edge] = rule_.change_of(items[i]);
        if (is_worse ? trees_.parent[half.row] == half.neighbour : is_better && is_promising(half, edge))
          relevant.push(i);
      });
  for (std::size_t const i : relevant.take_to_host()) {
    EdgeChange<Edge> const change = rule_.change_of(items[i]);
    change.is_worse ? orphans_.push_back(half_of(items[i]).row)
                    : promising_.push_back({half_of(items[i]), change.edge});
  }
}

template <class Rule>
bool Mender<Rule>::mend(Round& round) {
  effort_.work = 0;
  if (!find_lost(round)) return false;
  if (!all_.may_spread) return true;
  look_around(round);
  offer_changed_edges(round);
  return spread(round);
}

// Calls `read(worker, item, found)`, which returns the halves that it has read, and `take` for each Link that
// this hands to `found`. Where one worker does it all, each is taken at once, which saves the next some work.
template <class Rule>
template <class Item, class Read, class Take>
void Mender<Rule>::read_rows(Round& round, char const* label, std::span<Item const> items, Read const& read,
                             Take const& take) {
  constexpr std::size_t kTurnsOfWorker = 8;
  Executor const exec(round.team());
  while (!items.empty() && !gives_up(effort_)) {
    auto const some = items.first(std::min(items.size(), kTurnsOfWorker * kRowsForWorker * exec.workers()));
    items = items.subspan(some.size());
    round.check_cancelled();
    if (exec.workers() == 1 || some.size() <= kRowsForWorker) {
      for (Item const& item : some)
        effort_.work += static_cast<double>(read(kLead, item, take)) + kRowOverhead;
      continue;
    }
    Worklist<Link> found(exec);
    auto const keep = [&](Link const& link) { found.push(link); };
    effort_.work += exec.reduce<double>(
        label, in_chunks(list_of(some), kRowsForWorker), [&](Item const& item, double& work) {
          work += static_cast<double>(read(exec.worker(), item, keep)) + kRowOverhead;
        });
    for (Link const& link : found.take_to_host()) take(link);
  }
}

// Does this rank's `work`, and what that brings about on any rank, until all is quiet or mending is given up.
template <class Rule>
template <class Work, class Take>
bool Mender<Rule>::settle(Round& round, Work const& work, Take const& take) {
  Mail<Message>& mail = mail_.value();
  for (;;) {
    work();
    effort_.may_spread = !lost_.empty() || !promising_.empty() || !waiting_.empty();
    all_ = round.group().exchange(mail, effort_);
    effort_.has_links = false;
    effort_.new_arcs = 0;
    trees_.arcs += static_cast<double>(all_.new_arcs);
    budget_ = std::max(budget_, kShareInBudget * trees_.arcs);
    if (gives_up(all_)) return false;
    mail.read([&](Message const& message) {
      message.child == kNoChild ? set(message.ghost, message.label)
                                : take(Link{message.child, message.ghost, message.label});
    });
    if (!all_.has_links) return !all_.is_too_deep;
  }
}

template <class Rule>
void Mender<Rule>::lose(Round& round, Owned v) {
  if (!label(v).has_path()) return;
  batch_.push_back({v, label(v)});
  lost_.push_back(v);
  attach(v, v, {});
  tell_mirrors(round, v);
}

// Past the budget no orphan adopts any more, so that each row is read only a few more times.
template <class Rule>
bool Mender<Rule>::find_lost(Round& round) {
  auto const look_for_parent = [&](Worker worker, Owned v, auto const& found) -> std::size_t {
    Label const mine = label(v);
    if (!mine.has_path()) return 0;
    Vertex parent = v;
    auto const consider = [&](Vertex u, Edge const& edge) {
      if (parent != Vertex(v)) return;
      Label const theirs = label(u);
      Label const offered = extended(theirs, edge);
      if (offered.has_path() && offered.cost == mine.cost && precedes(theirs, mine)) parent = u;
    };
    std::size_t const halves =
        effort_.work > budget_ ? 0 : rule_.for_row(round, worker, v, Way::behind, consider);
    found(Link{v, parent, mine});
    return halves;
  };
  auto const adopt = [&](Link const& link) {
    link.parent == link.vertex ? lose(round, link.vertex.owned())
                               : void(trees_.parent[link.vertex] = link.parent);
  };
  auto const find_children = [&](Worker worker, Labelled const& lost, auto const& found) {
    return rule_.for_row(round, worker, lost.vertex, Way::ahead, [&](Vertex u, Edge const& /*edge*/) {
      if (u.is_ghost() ? label(u).has_path() && precedes(lost.label, label(u))
                       : trees_.parent[u] == Vertex(lost.vertex))
        found(Link{u, lost.vertex, {}});
    });
  };
  auto const orphan = [&](Link const& link) {
    if (link.vertex.is_ghost()) return tell_owner(round, link);
    if (trees_.parent[link.vertex] == link.parent) orphans_.push_back(link.vertex.owned());
  };
  auto const work = [&] {
    while (!orphans_.empty() || !batch_.empty()) {
      read_rows<Owned>(round, "mender::adopt", orphans_, look_for_parent, adopt);
      orphans_.clear();
      read_rows<Labelled>(round, "mender::orphan", batch_, find_children, orphan);
      batch_.clear();
    }
  };
  return settle(round, work, orphan);
}

// Meanwhile a ghost's label may be the best that this rank has offered it.
template <class Rule>
void Mender<Rule>::offer(Round& round, Link const& link) {
  if (!improves(link.label, label(link.vertex))) return;
  if (link.vertex.is_ghost()) return set(link.vertex, link.label), tell_owner(round, link);
  attach(link.vertex.owned(), link.parent, link.label);
  waiting_.push_back({link.vertex.owned(), link.label});
  if (Rule::kBestFirst) std::ranges::push_heap(waiting_, is_later());
}

template <class Rule>
void Mender<Rule>::look_around(Round& round) {
  auto const find_best = [&](Worker worker, Owned v, auto const& found) {
    Link best{v, v, {}};
    if (auto const cost = rule_.root_cost(round, v, false)) best.label = {*cost, 0};
    std::size_t const halves = rule_.for_row(round, worker, v, Way::behind, [&](Vertex u, Edge const& edge) {
      Label const offered = extended(label(u), edge);
      if (offered.has_path() && (!best.label.has_path() || precedes(offered, best.label)))
        best = {v, u, offered};
    });
    found(best);
    return halves;
  };
  read_rows<Owned>(round, "mender::look_around", lost_, find_best,
                   [&](Link const& link) { offer(round, link); });
  lost_.clear();
}

// The edge may have changed again within the round, so it is read as it is at the end.
template <class Rule>
void Mender<Rule>::offer_changed_edges(Round& round) {
  for (auto const& change : promising_) {
    LoggedHalf const& half = change.first;
    if (!is_promising(half, change.second)) continue;
    rule_.for_edge(round, half, [&](Edge const& edge) {
      offer(round, {half.row, half.neighbour, extended(label(half.neighbour), edge)});
    });
  }
  promising_.clear();
}

template <class Rule>
bool Mender<Rule>::spread(Round& round) {
  auto const work = [&] {
    while (!waiting_.empty()) pass_on_some(round);
  };
  return settle(round, work, [&](Link const& link) { offer(round, link); });
}

// All that wait, or else the best. If very many wait, the workers share out some of the best.
template <class Rule>
void Mender<Rule>::pass_on_some(Round& round) {
  constexpr std::size_t kShareTaken = 8;
  if constexpr (Rule::kBestFirst) {
    bool const shares = round.team().size() > 1 && waiting_.size() > 2 * kShareTaken * kRowsForWorker;
    for (std::size_t left = shares ? waiting_.size() / kShareTaken : 1; left > 0; --left) {
      std::ranges::pop_heap(waiting_, is_later());
      batch_.push_back(waiting_.back());
      waiting_.pop_back();
    }
  } else {
    batch_.swap(waiting_);
  }
  auto const is_outdated = [&](Labelled const& waiting) { return waiting.label != label(waiting.vertex); };
  std::erase_if(batch_, is_outdated);
  if (!is_from_scratch_) {
    for (Labelled const& waiting : batch_) tell_mirrors(round, waiting.vertex);
  }
  auto const offer_to_neighbours = [&](Worker worker, Labelled const& from,
                                       auto const& found) -> std::size_t {
    if (is_outdated(from)) return 0;
    return rule_.for_row(round, worker, from.vertex, Way::ahead, [&](Vertex u, Edge const& edge) {
      if (Label const offered = extended(from.label, edge); improves(offered, label(u)))
        found(Link{u, from.vertex, offered});
    });
  };
  read_rows<Labelled>(round, "mender::pass_on", batch_, offer_to_neighbours,
                      [&](Link const& link) { offer(round, link); });
  batch_.clear();
}

}  // namespace freshet
