#include "kernels/paths/path_search.hpp"

#include <algorithm>
#include <cmath>

#include <freshet/executor.hpp>

namespace freshet {
namespace {

constexpr std::uint64_t kMostHalvesAtOnce = 1 << 19;  // unless one search needs more
constexpr std::uint64_t kHalvesForProbe = 4;
constexpr std::uint64_t kWorthProbing = 8;  // times cheaper than the level that it may spare
constexpr std::size_t kLeastInCrew = 64;    // searches
constexpr std::size_t kRoomKept = 1024;
constexpr std::size_t kMostUnhashed = 32;
constexpr std::size_t kRowsAhead = 16;  // for prefetching
constexpr PathStep kEndOfAnswer{{{-1}, kRoot}, 0};

}  // namespace

void PathSearch::Front::start(VertexId end) {
  if (reached.capacity() > kRoomKept) *this = {};
  if (places.size() > 0) places = {};
  reached.assign(1, {end, 0, kNoTime});
  levels = 1;
  last_level = 0;
  rows.clear();
}

PathSearch::Reached const* PathSearch::Front::find(VertexId vertex) const {
  if (places.size() > 0) {
    auto const place = places.find(vertex);
    return place ? &reached[*place] : nullptr;
  }
  auto const found =
      std::ranges::find(reached.rbegin(), reached.rend(), std::bit_cast<std::uint64_t>(vertex),
                        [](Reached const& each) { return std::bit_cast<std::uint64_t>(each.vertex); });
  return found == reached.rend() ? nullptr : &*found;
}

void PathSearch::Front::add(Reached const& next) {
  reached.push_back(next);
  if (reached.size() <= kMostUnhashed) return;
  auto place = static_cast<std::uint32_t>(places.size() == 0 ? 0 : reached.size() - 1);
  if (place == 0) places.reserve(4 * kMostUnhashed);
  for (; place < reached.size(); ++place) places[reached[place].vertex] = place;
}

// An edge without a time can be taken at any.
double PathSearch::Search::bound(End end, Reached const& reached) const {
  Reached const* const all = front(end).reached.data();
  Reached const* timed = &reached;
  while (timed->time == kNoTime && timed != all) timed = all + timed->by;
  return timed != all ? timed->time : end == kStart ? kNoClock : query->latest;
}

bool PathSearch::Search::probes(std::size_t at) const {
  return move == Move::meet && kHalvesForProbe * other().last().size() < front(moving).rows[at];
}

std::uint64_t PathSearch::run(Round& round, ChangedEdges const& changed, Side toward,
                              std::span<Query const> queries, Found found) {
  Group& group = round.group();
  toward_ = toward;
  for (auto next = static_cast<std::int32_t>(ghosts_.size()); next < round.cover().ghosts; ++next)
    ghosts_.add(round.id(ghost(next)), ghost(next));
  searches_.resize(std::max(searches_.size(), queries.size()));
  std::size_t const most = group.max(queries.size());
  if (most == 0) return 0;
  std::vector crews(std::clamp<std::size_t>(most / kLeastInCrew, 1, round.team().size()), Crew(group.size()));
  Executor const exec(round.team());
  auto const step = [&](auto const& work) {
    exec.for_each("path_search::step", in_chunks(indices(crews.size()), 1),
                  [&](std::size_t crew) { work(crews[crew]); });
  };
  auto const exchange = [&](auto mail) {
    for (Crew& crew : crews) group.exchange(crew.*mail);
  };
  auto const rows = [&]() -> ExactRows& { return round.readers().exact(exec.worker()); };

  step([&](Crew& crew) {
    std::size_t const index = &crew - crews.data();
    std::size_t const from = queries.size() * index / crews.size();
    crew.searches = std::span(searches_).subspan(from, queries.size() * (index + 1) / crews.size() - from);
    start(crew.searches, queries.subspan(from));
    ask_lengths(crew);
  });
  do {
    exchange(&Crew::rows);
    step([&](Crew& crew) { give_lengths(rows(), changed, crew); });
    exchange(&Crew::lengths);
    step([&](Crew& crew) { ask_rows(crew); });
    exchange(&Crew::questions);
    step([&](Crew& crew) { give_rows(round, rows(), changed, crew); });
    exchange(&Crew::answers);
    step([&](Crew& crew) { take_rows(crew), ask_lengths(crew); });
  } while (group.any(std::ranges::any_of(crews, [](Crew const& crew) { return !crew.searches.empty(); })));

  for (std::size_t query = 0; query < queries.size(); ++query) {
    if (!searches_[query].path.empty()) found(query, std::exchange(searches_[query].path, {}));
  }
  std::uint64_t cost = 0;
  for (Crew const& crew : crews) cost += crew.cost;
  return cost;
}

void PathSearch::start(std::span<Search> searches, std::span<Query const> queries) const {
  for (auto query = queries.begin(); Search & search : searches) {
    search.query = &*query++;
    search.has_probed = false;
    search.path.clear();
    search.fronts[kStart].start(search.query->start);
    search.shared_goals = search.query->goal ? nullptr : &goals_;
    if (search.query->goal) search.fronts[kGoal].start(*search.query->goal);
  }
}

template <class Visit>
void PathSearch::for_unmeasured(Crew& crew, Visit const& visit) const {
  for (Search& search : crew.searches) {
    for (End const end : {kStart, kGoal}) {
      Front& own = search.fronts.at(end);
      if (search.query != nullptr && &search.front(end) == &own && own.rows.empty()) visit(own, side_of(end));
    }
  }
}

void PathSearch::ask_lengths(Crew& crew) const {
  for_unmeasured(crew, [&](Front const& front, Side side) {
    for (Reached const& reached : front.last())
      crew.rows.post(reached.vertex.owner, {reached.vertex.index, side});
  });
}

void PathSearch::give_lengths(ExactRows& rows, ChangedEdges const& changed, Crew& crew) {
  for (auto lengths = crew.lengths.out.begin(); std::vector<RowOf> const& all : crew.rows.in) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + kRowsAhead < all.size()) {
        rows.prefetch_header(all[i + kRowsAhead].vertex, all[i + kRowsAhead].side);
        changed.prefetch_place(all[i + kRowsAhead].vertex);
      }
      auto const [v, side] = all[i];
      lengths->push_back(1 + rows.rough_degree(v, side) + changed.count_in_row(v, side));
    }
    ++lengths;
  }
}

void PathSearch::ask_rows(Crew& crew) const {
  PerRank<std::size_t> read(crew.ranks);
  for_unmeasured(crew, [&](Front& front, Side /*side*/) {
    for (Reached const& reached : front.last())
      front.rows.push_back(crew.lengths.in[reached.vertex.owner][read[reached.vertex.owner]++]);
  });
  std::uint64_t halves = 0;
  for (Search& search : crew.searches) {
    search.move = Move::wait;
    if (search.query == nullptr || halves > kMostHalvesAtOnce) continue;
    halves += choose_move(search);
    if (search.move != Move::wait) ask(search, crew.questions);
  }
  crew.cost += halves;
}

void PathSearch::take_rows(Crew& crew) const {
  PerRank<std::size_t> read(crew.ranks);
  for (Search& search : crew.searches) take_answers(search, crew, read);
  while (!crew.searches.empty() && crew.searches.back().query == nullptr)
    crew.searches = crew.searches.first(crew.searches.size() - 1);
}

// Returns its cost, in halves.
std::uint64_t PathSearch::choose_move(Search& search) {
  auto const cost = [&](End end, bool only_meets) {
    std::uint64_t const probing =
        kHalvesForProbe * search.front(end == kStart ? kGoal : kStart).last().size();
    std::uint64_t halves = 0;
    for (std::uint64_t const row : search.front(end).rows)
      halves += only_meets ? std::min(row, probing) : row;
    return std::pair(halves, end);
  };
  bool const is_last = search.is_at_last_edge();
  if (search.shared_goals != nullptr) {
    std::uint64_t const halves = cost(kStart, is_last).first;
    if (halves > kHalvesForProbe * search.shared_goals->reached.size()) {
      search.fronts[kGoal] = *std::exchange(search.shared_goals, nullptr);
      return search.fronts[kGoal].reached.size();
    }
    search.move = is_last ? Move::meet : Move::grow;
    search.moving = kStart;
    return halves;
  }
  auto const meeting = std::min(cost(kStart, true), cost(kGoal, true));
  auto const growing = std::min(cost(kStart, false), cost(kGoal, false));
  bool const meets = is_last || (!search.has_probed && kWorthProbing * meeting.first < growing.first);
  search.move = meets ? Move::meet : Move::grow;
  search.moving = (meets ? meeting : growing).second;
  return (meets ? meeting : growing).first;
}

void PathSearch::ask(Search const& search, Mail<Question>& questions) const {
  std::span<Reached const> const moving = search.front(search.moving).last();
  for (std::size_t at = 0; at < moving.size(); ++at) {
    Question question{search.query->position,
                      moving[at].vertex.index,
                      side_of(search.moving),
                      std::nullopt,
                      rules_.in_time_order != nullptr ? search.bound(search.moving, moving[at]) : 0,
                      search.query->weight};
    if (!search.probes(at)) {
      questions.post(moving[at].vertex.owner, question);
      continue;
    }
    for (Reached const& other : search.other().last()) {
      question.only = other.vertex;
      questions.post(moving[at].vertex.owner, question);
    }
  }
}

void PathSearch::give_rows(Round const& round, ExactRows& rows, ChangedEdges const& changed,
                           Crew& crew) const {
  for (Rank const from : round.group().ranks()) {
    std::vector<Question> const& all = crew.questions.in[from];
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + kRowsAhead < all.size()) {
        rows.prefetch_header(all[i + kRowsAhead].vertex, all[i + kRowsAhead].side);
        changed.prefetch_place(all[i + kRowsAhead].vertex);
        rows.prefetch(all[i + kRowsAhead / 2].vertex, all[i + kRowsAhead / 2].side);
        changed.prefetch_row(all[i + kRowsAhead / 2].vertex, all[i + kRowsAhead / 2].side);
      }
      answer(round, rows, changed, all[i], crew.answers.out[from]);
      crew.answers.post(from, kEndOfAnswer);
    }
  }
}

void PathSearch::answer(Round const& round, ExactRows& rows, ChangedEdges const& changed,
                        Question const& asked, std::vector<PathStep>& steps) const {
  MovingTimes const* const times = rules_.in_time_order;
  MovingTimes::Wish const wish{asked.bound, asked.side == toward_};
  auto const give = [&](Vertex neighbour, std::optional<double> time, double weight) {
    bool const is_near =
        !rules_.within || std::abs(weight - asked.weight) <= *rules_.within * std::abs(asked.weight);
    if (time && is_near) steps.push_back({round.id(neighbour), *time, weight});
  };
  auto const give_steady = [&](ValuedHalf const& half) {
    give(half.neighbour,
         times != nullptr ? times->pick(asked.vertex, asked.side, half, wish) : half.values.time,
         half.values.weight);
  };
  auto const give_changed = [&](ChangedEdge edge) {
    std::optional<EdgeValues> const values = edge.at(asked.position);
    if (!values) return;
    give(edge.half().neighbour,
         times != nullptr ? times->pick(edge, asked.position, values->time, wish) : values->time,
         values->weight);
  };
  if (!asked.only) {
    return changed.for_row(rows.valued(asked.vertex, asked.side), asked.vertex, asked.side, give_steady,
                           give_changed);
  }
  auto const other = asked.only->owner == round.group().rank() ? std::optional<Vertex>(asked.only->index)
                                                               : ghosts_.find(*asked.only);
  if (!other) return;
  if (auto const edge = changed.find(asked.vertex, asked.side, *other)) return give_changed(*edge);
  if (auto const values = rows.find(asked.vertex, asked.side, *other)) give_steady({*other, *values});
}

void PathSearch::take_answers(Search& search, Crew& crew, PerRank<std::size_t>& read) const {
  if (search.move == Move::wait) return;
  Front const& moving = search.fronts.at(search.moving);
  bool has_met = false;
  crew.level.clear();
  for (std::size_t at = 0; at < moving.last().size(); ++at) {
    Reached const& from = moving.last()[at];
    for (std::size_t left = search.probes(at) ? search.other().last().size() : 1; left > 0;) {
      PathStep const& to = crew.answers.in[from.vertex.owner][read[from.vertex.owner]++];
      Reached const next{to.vertex, static_cast<std::uint32_t>(moving.last_level + at), to.time, to.weight};
      if (to.vertex == kEndOfAnswer.vertex) {
        --left;
      } else if (!has_met && meets(search, next)) {
        has_met = true;
        join(search, from, to);
      } else if (search.move == Move::grow) {
        crew.level.push_back(next);
      }
    }
  }
  bool const is_over = has_met || search.is_at_last_edge();
  search.has_probed = search.move == Move::meet;
  if (!is_over && search.move == Move::grow) add_level(search, crew.level);
  if (is_over || moving.last().empty()) search.query = nullptr;
}

bool PathSearch::meets(Search const& search, Reached const& next) const {
  Reached const* const met = search.other().find(next.vertex);
  if (met == nullptr || rules_.in_time_order == nullptr) return met != nullptr;
  bool const is_forward = search.moving == kStart;
  return search.bound(kStart, is_forward ? next : *met) <= search.bound(kGoal, is_forward ? *met : next);
}

void PathSearch::add_level(Search& search, std::span<Reached const> found) const {
  End const end = search.moving;
  Front& front = search.fronts.at(end);
  ++front.levels;
  front.last_level = static_cast<std::uint32_t>(front.reached.size());
  front.rows.clear();
  auto const worth = [&](Reached const& each) { return search.bound(end, each) * (end == kStart ? -1 : 1); };
  for (Reached const& next : found) {
    Reached const* const known = front.find(next.vertex);
    if (known != nullptr && (rules_.in_time_order == nullptr || worth(next) <= worth(*known))) continue;
    std::size_t const place = known == nullptr ? 0 : known - front.reached.data();
    place < front.last_level ? front.add(next) : void(front.reached[place] = next);
  }
}

// The moving side's `from` has an edge with the other side's `to`.
void PathSearch::join(Search& search, Reached const& from, PathStep const& to) {
  std::vector<PathStep>& path = search.path;
  Reached const* near_start = &from;
  Reached const* near_goal = search.other().find(to.vertex);
  if (search.moving == kGoal) std::swap(near_start, near_goal);
  path.assign(1, {near_start->vertex, to.time, to.weight});
  for (Reached const* const all = search.front(kStart).reached.data(); near_start != all;
       near_start = all + near_start->by)
    path.push_back({all[near_start->by].vertex, near_start->time, near_start->weight});
  std::ranges::reverse(path);
  for (Reached const* const all = search.front(kGoal).reached.data();; near_goal = all + near_goal->by) {
    path.push_back({near_goal->vertex, near_goal->time, near_goal->weight});
    if (near_goal == all + near_goal->by) break;
  }
}

}  // namespace freshet
