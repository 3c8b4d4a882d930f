#include "kernels/paths/best_paths.hpp"

#include <freshet/executor.hpp>

namespace freshet {

template <class Visit>
void BestPaths::for_row(Round& round, Owned v, Side side, Visit const& visit) const {
  if (lasting_of_ == nullptr) {
    for (auto const& [neighbour, values] : round.readers().valued(kLead, v, side)) visit(neighbour, values);
    return;
  }
  lasting_of_->for_row(round, v, side, visit, [&](ChangedEdge edge) {
    if (rule.lasts(edge)) visit(edge.half().neighbour, edge.revisions.front().before);
  });
}

double BestPaths::extend(double cost, EdgeValues const& edge) {
  double const extended = rule.extend(cost, edge);
  if (extended == kNoPath && cost != kNoPath && rule.by == PathRule::By::weights) overflowed_ = true;
  return extended;
}

void BestPaths::offer(Owned v, Link link, double cost) {
  if (cost >= costs_[v]) return;
  costs_[v] = cost;
  links_[v] = link;
  waiting_.emplace(cost, v);
  moved_.push_back(v);
}

void BestPaths::tell_mirrors(Round& round, Owned v) {
  round.halo().for_each_mirror(v, [&](Halo::Mirror mirror) {
    mail_.value().post(mirror.rank, {{mirror.ghost, kNoTime}, std::nullopt, costs_[v]});
  });
}

void BestPaths::tell_heir(Round& round, Owned v, Vertex heir, double time, double cost) {
  VertexId const id = round.id(heir);
  mail_.value().post(id.owner,
                     {{round.readers().aliases(kLead).at(round, v, id.owner).value(), time}, id.index, cost});
}

void BestPaths::search(Round& round, bool with_times) {
  mail_.emplace(round.group().size());
  waiting_ = {};
  lasting_of_ = nullptr;
  costs_.reset(round.cover(), kNoPath);
  links_.grow({round.cover().owned, 0});
  std::vector<Owned> const roots = roots_.find(round);
  if (rule.by == PathRule::By::hops) return search_by_hops(round, roots, with_times);
  for (Owned const root : roots) offer(root, {root, kNoTime}, rule.at_root());
  spread(round, false);
  round.halo().fill_ghosts(costs_);
  moved_ = std::vector<Owned>();
}

void BestPaths::search_by_hops(Round& round, std::vector<Owned> const& roots, bool with_times) {
  Trees trees(rule.heading);
  freshet::search(round, trees, roots);
  Executor const exec(round.team());
  exec.for_each("best_paths::take_tree", vertices_in(round.cover()), [&](Vertex v) {
    if (trees.depth[v] == kUnreached) return;
    costs_[v] = trees.depth[v];
    if (v.is_ghost()) return;
    links_[v] = {trees.parent[v], kNoTime};
    if (!with_times || trees.depth[v] == 0) return;
    links_[v].time = round.readers()
                         .exact(exec.worker())
                         .find(v.owned(), opposite(rule.onward()), trees.parent[v])
                         .value()
                         .time;
  });
}

void BestPaths::mend(Round& round, ChangedEdges const& changed, Over over) {
  moved_.clear();
  orphans_.clear();
  lasting_of_ = over == Over::lasting_edges ? &changed : nullptr;
  admit_new_vertices(round);
  changed.for_each([&](ChangedEdge edge) {
    LoggedHalf const& half = edge.half();
    if (leads_back(round, half) && links_[half.row].parent == half.neighbour && !rule.lasts(edge))
      orphans_.push_back(half.row);
  });
  find_lost(round);

  for (Owned const v : std::vector(moved_)) {
    if (has_path(v)) continue;
    for_row(round, v, opposite(rule.onward()), [&](Vertex u, EdgeValues const& edge) {
      offer(v, {u, edge.time}, extend(costs_[u], edge));
    });
  }
  if (over == Over::all_edges) {
    changed.for_each([&](ChangedEdge edge) {
      LoggedHalf const& half = edge.half();
      if (auto const values = edge.at_end(); values && leads_back(round, half))
        offer(half.row, {half.neighbour, values->time}, extend(costs_[half.neighbour], *values));
    });
  }
  spread(round, true);
  if (over == Over::all_edges) refresh_times(round, changed);
}

// A root may be new, or back. New ghosts may be old vertices, with a cost already.
void BestPaths::admit_new_vertices(Round& round) {
  std::int32_t next = costs_.cover().ghosts;
  links_.grow({round.cover().owned, 0});
  auto const admit = [&](Owned v) {
    if (roots_.contains(round, v)) offer(v, {v, kNoTime}, rule.at_root());
  };
  for (Owned const v : costs_.grow(round.cover(), kNoPath)) admit(v);
  if (Presence const* const presence = round.readers().presence())
    std::ranges::for_each(presence->came(), admit);

  std::vector<VertexId> ghosts;
  for (std::int32_t ordinal = next; ordinal < round.cover().ghosts; ++ordinal)
    ghosts.push_back(round.id(ghost(ordinal)));
  if (!round.group().any(!ghosts.empty())) return;
  for (double const known : ask_owners(round.group(), ghosts, [&](Owned v) { return costs_[v]; }))
    costs_[ghost(next++)] = known;
}

void BestPaths::find_lost(Round& round) {
  Mail<Note>& mail = mail_.value();
  for (;;) {
    while (!orphans_.empty()) {
      Owned const v = orphans_.back();
      orphans_.pop_back();
      if (!has_path(v) || is_root(v)) continue;
      bool adopted = false;
      for_row(round, v, opposite(rule.onward()), [&](Vertex u, EdgeValues const& edge) {
        if (adopted || costs_[u] >= costs_[v] || rule.extend(costs_[u], edge) != costs_[v]) return;
        links_[v] = {u, edge.time};
        adopted = true;
      });
      if (!adopted) lose(round, v);
    }
    if (round.group().exchange(mail) == 0) return;
    round.check_cancelled();
    mail.read([&](Note const& note) {
      if (!note.heir) {
        costs_[note.from.parent] = kNoPath;
      } else if (links_[*note.heir].parent == note.from.parent) {
        orphans_.push_back(*note.heir);
      }
    });
  }
}

void BestPaths::lose(Round& round, Owned v) {
  double const before = std::exchange(costs_[v], kNoPath);
  moved_.push_back(v);
  tell_mirrors(round, v);
  for_row(round, v, rule.onward(), [&](Vertex u, EdgeValues const& /*edge*/) {
    if (costs_[u] < before || !has_path(u)) return;
    if (u.is_ghost()) {
      tell_heir(round, v, u, kNoTime, kNoPath);
    } else if (links_[u].parent == Vertex(v)) {
      orphans_.push_back(u.owned());
    }
  });
}

// Meanwhile a ghost's cost may be the best that this rank has offered it.
void BestPaths::spread(Round& round, bool tells_mirrors) {
  constexpr std::size_t kBetweenLooks = 1024;
  Mail<Note>& mail = mail_.value();
  for (std::size_t taken = 0;;) {
    while (!waiting_.empty()) {
      double const cost = waiting_.top().first;
      Owned const v = waiting_.top().second;
      waiting_.pop();
      if (cost != costs_[v]) continue;
      if (++taken % kBetweenLooks == 0) round.check_cancelled();
      if (tells_mirrors) tell_mirrors(round, v);
      for_row(round, v, rule.onward(), [&](Vertex u, EdgeValues const& edge) {
        double const offered = extend(cost, edge);
        if (offered >= costs_[u]) return;
        u.is_ghost() ? tell_heir(round, v, u, edge.time, costs_[u] = offered)
                     : offer(u.owned(), {v, edge.time}, offered);
      });
    }
    if (round.group().exchange(mail) == 0) return;
    mail.read([&](Note const& note) {
      note.heir ? offer(*note.heir, note.from, note.cost)
                : void(costs_[note.from.parent] = std::min(costs_[note.from.parent], note.cost));
    });
  }
}

void BestPaths::adopt_gains(Round& round, ChangedEdges const& changed, std::span<Gain const> gains) {
  for (auto const& [v, cost, link] : gains) {
    costs_[v] = cost;
    links_[v] = link;
    tell_mirrors(round, v);
  }
  round.group().exchange(mail_.value());
  mail_.value().read([&](Note const& note) { costs_[note.from.parent] = note.cost; });
  refresh_times(round, changed);
}

void BestPaths::refresh_times(Round& round, ChangedEdges const& changed) {
  changed.for_each([&](ChangedEdge edge) {
    LoggedHalf const& half = edge.half();
    Link& link = links_[half.row];
    if (auto const values = edge.at_end(); values && leads_back(round, half) && link.parent == half.neighbour)
      link.time = values->time;
  });
}

}  // namespace freshet
