#include "kernels/cycles/search.hpp"

namespace freshet::cycles {
namespace {

constexpr std::size_t kSearchesAtOnce = 256;
constexpr std::uint64_t kMostHalvesAtOnce = 1 << 20;  // unless one search needs more
constexpr std::uint64_t kHalvesForProbe = 4;
constexpr std::uint64_t kWorthProbing = 8;  // times cheaper than the level that it may spare
constexpr std::size_t kRoomKept = 1024;
constexpr std::size_t kAhead = 16;  // rows, for prefetching
constexpr PathStep kEndOfAnswer{{{-1}, kRoot}, 0};

}  // namespace

void Searches::Front::start(VertexId end) {
  if (reached.capacity() > kRoomKept) *this = {};
  reached.assign(1, {end, 0, kNoTime});
  levels.assign(1, 0);
  rows.clear();
}

Searches::Reached const* Searches::Front::find(VertexId vertex, std::size_t level) const {
  auto const end = level + 1 < levels.size() ? reached.begin() + levels[level + 1] : reached.end();
  if (constexpr std::ptrdiff_t kFew = 16; end - reached.begin() - levels[level] <= kFew) {
    auto const same = [&](Reached const& other) {
      return std::bit_cast<std::uint64_t>(other.vertex) == std::bit_cast<std::uint64_t>(vertex);
    };
    auto const found = std::find_if(reached.begin() + levels[level], end, same);
    return found == end ? nullptr : &*found;
  }
  auto const found = std::partition_point(reached.begin() + levels[level], end,
                                          [&](Reached const& other) { return other.vertex < vertex; });
  return found != end && found->vertex == vertex ? &*found : nullptr;
}

void Searches::Front::add_level(std::vector<Reached>& found) {
  std::ranges::sort(found, {}, &Reached::vertex);
  std::size_t const before = levels.size();
  levels.push_back(static_cast<std::uint32_t>(reached.size()));
  for (Reached const& next : found) {
    bool is_known = reached.back().vertex == next.vertex;
    for (std::size_t level = 0; level < before && !is_known; ++level)
      is_known = find(next.vertex, level) != nullptr;
    if (!is_known) reached.push_back(next);
  }
  rows.clear();
}

bool Searches::Search::probes(std::size_t at) {
  return move == Move::meet && kHalvesForProbe * front(opposite(side)).last().size() < front(side).rows[at];
}

void Searches::run(Round& round, Found found) {
  Group& group = round.group();
  changed_.load(round);
  for (auto next = static_cast<std::int32_t>(ghosts_.size()); next < round.cover().ghosts; ++next)
    ghosts_.add(round.id(ghost(next)), ghost(next));
  std::span<Revision const> const revisions = round.readers().revisions();
  Mail<Question> questions(group.size());
  Mail<PathStep> answers(group.size());
  std::size_t under_way = 0;
  for (auto next = revisions.begin();;) {
    for (bool const refills = under_way == 0;
         refills && next != revisions.end() && under_way < kSearchesAtOnce; ++next) {
      if (!next->half.inserted || next->half.side != Side::out || next->is_birth()) continue;
      Search& search = under_way++ < searches_.size() ? searches_[under_way - 1] : searches_.emplace_back();
      search.edge = &*next;
      search.has_probed = false;
      search.front(Side::out).start(round.id(next->half.neighbour));
      search.front(Side::in).start(round.id(next->half.row));
    }
    if (!group.any(under_way > 0)) return;
    round.check_cancelled();
    std::span const searches(searches_.data(), under_way);
    measure_rows(round, searches);
    for (std::uint64_t halves = 0; Search & search : searches) {
      search.move = Move::wait;
      if (search.edge == nullptr || halves > kMostHalvesAtOnce) continue;
      halves += choose_move(search);
      ask(search, questions);
    }
    group.exchange(questions);
    answer(round, questions, answers);
    group.exchange(answers);
    PerRank<std::size_t> read(group.size());
    for (Search& search : searches) take_answers(round, search, answers, read, found);
    while (under_way > 0 && searches_[under_way - 1].edge == nullptr) --under_way;
  }
}

void Searches::measure_rows(Round& round, std::span<Search> searches) const {
  auto const for_unmeasured = [&](auto const& visit) {
    for (Search& search : searches) {
      for (Side const side : {Side::out, Side::in}) {
        if (search.edge != nullptr && search.front(side).rows.empty()) visit(search.front(side), side);
      }
    }
  };
  struct RowOf {
    Owned vertex;
    Side side;
  };
  Group& group = round.group();
  Mail<RowOf> questions(group.size());
  for_unmeasured([&](Front const& front, Side side) {
    for (Reached const& reached : front.last())
      questions.post(reached.vertex.owner, {reached.vertex.index, side});
  });
  group.exchange(questions);
  ExactRows& rows = round.readers().exact(kLead);
  Mail<std::uint64_t> lengths(group.size());
  for (Rank const from : group.ranks()) {
    std::vector<RowOf> const& all = questions.in[from];
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + kAhead < all.size()) {
        rows.prefetch_header(all[i + kAhead].vertex, all[i + kAhead].side);
        changed_.prefetch_place(all[i + kAhead].vertex);
      }
      auto const [v, side] = all[i];
      lengths.post(from, 1 + rows.rough_degree(v, side) + changed_.in_row(v, side).size());
    }
  }
  group.exchange(lengths);
  PerRank<std::size_t> read(group.size());
  for_unmeasured([&](Front& front, Side /*side*/) {
    for (Reached const& reached : front.last())
      front.rows.push_back(lengths.in[reached.vertex.owner][read[reached.vertex.owner]++]);
  });
}

// Returns its cost, in halves.
std::uint64_t Searches::choose_move(Search& search) const {
  auto const cheaper = [&](bool only_meets) {
    auto const cost = [&](Side side) {
      std::uint64_t const probing = kHalvesForProbe * search.front(opposite(side)).last().size();
      std::uint64_t halves = 0;
      for (std::uint64_t const row : search.front(side).rows)
        halves += only_meets ? std::min(row, probing) : row;
      return std::pair(halves, side);
    };
    return std::min(cost(Side::out), cost(Side::in));
  };
  bool const is_last =
      search.front(Side::out).levels.size() + search.front(Side::in).levels.size() == length_;
  auto const meeting = cheaper(true);
  auto const growing = cheaper(false);
  bool const meets = is_last || (!search.has_probed && kWorthProbing * meeting.first < growing.first);
  search.move = meets ? Move::meet : Move::grow;
  search.side = (meets ? meeting : growing).second;
  return (meets ? meeting : growing).first;
}

void Searches::ask(Search& search, Mail<Question>& questions) {
  std::span<Reached const> const moving = search.front(search.side).last();
  for (std::size_t at = 0; at < moving.size(); ++at) {
    Question question{search.edge->at.position, moving[at].vertex.index, search.side, std::nullopt};
    if (!search.probes(at)) {
      questions.post(moving[at].vertex.owner, question);
      continue;
    }
    for (Reached const& other : search.front(opposite(search.side)).last()) {
      question.only = other.vertex;
      questions.post(moving[at].vertex.owner, question);
    }
  }
}

void Searches::answer(Round& round, Mail<Question> const& questions, Mail<PathStep>& answers) const {
  ExactRows& rows = round.readers().exact(kLead);
  for (Rank const from : round.group().ranks()) {
    std::vector<Question> const& all = questions.in[from];
    auto const give = [&](Vertex neighbour, std::optional<EdgeValues> const& values) {
      if (values) answers.post(from, {round.id(neighbour), values->time});
    };
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + kAhead < all.size()) {
        rows.prefetch_header(all[i + kAhead].vertex, all[i + kAhead].side);
        changed_.prefetch_place(all[i + kAhead].vertex);
        rows.prefetch(all[i + kAhead / 2].vertex, all[i + kAhead / 2].side);
        changed_.prefetch_row(all[i + kAhead / 2].vertex, all[i + kAhead / 2].side);
      }
      Question const& asked = all[i];
      if (!asked.only) {
        changed_.for_row(round, asked.vertex, asked.side, give,
                         [&](ChangedEdge edge) { give(edge.half().neighbour, edge.at(asked.position)); });
      } else if (auto const other = asked.only->owner == round.group().rank()
                                        ? std::optional<Vertex>(asked.only->index)
                                        : ghosts_.find(*asked.only)) {
        auto const edge = changed_.find(asked.vertex, asked.side, *other);
        give(*other, edge ? edge->at(asked.position) : rows.find(asked.vertex, asked.side, *other));
      }
      answers.post(from, kEndOfAnswer);
    }
  }
}

void Searches::take_answers(Round& round, Search& search, Mail<PathStep> const& answers,
                            PerRank<std::size_t>& read, Found found) {
  if (search.move == Move::wait) return;
  Front& moving = search.front(search.side);
  Front const& other = search.front(opposite(search.side));
  level_.clear();
  for (std::size_t at = 0; at < moving.last().size(); ++at) {
    Reached const& from = moving.last()[at];
    for (std::size_t left = search.probes(at) ? other.last().size() : 1; left > 0;) {
      PathStep const to = answers.in[from.vertex.owner][read[from.vertex.owner]++];
      if (to.vertex == kEndOfAnswer.vertex) {
        --left;
      } else if (search.edge != nullptr && other.find(to.vertex, other.levels.size() - 1) != nullptr) {
        report(round, search, from, to, found);
      } else if (search.move == Move::grow) {
        level_.push_back({to.vertex, static_cast<std::uint32_t>(moving.levels.back() + at), to.time});
      }
    }
  }
  bool const was_last = moving.levels.size() + other.levels.size() == length_;
  search.has_probed = search.move == Move::meet;
  if (search.edge != nullptr && search.move == Move::grow) moving.add_level(level_);
  if (was_last || moving.last().empty()) search.edge = nullptr;
}

// The moving side's `from` has an edge with the other side's `to`. Ends the search.
void Searches::report(Round& round, Search& search, Reached const& from, PathStep to, Found found) {
  Front const& other = search.front(opposite(search.side));
  Reached const* near_v = &from;
  Reached const* near_u = other.find(to.vertex, other.levels.size() - 1);
  if (search.side == Side::in) std::swap(near_v, near_u);

  cycle_.assign(1, {near_v->vertex, to.time});
  for (Reached const* const ahead = search.front(Side::out).reached.data(); near_v != ahead;
       near_v = ahead + near_v->by)
    cycle_.push_back({ahead[near_v->by].vertex, near_v->time});
  cycle_.push_back({round.id(search.edge->half.row), search.edge->after.time});
  std::ranges::reverse(cycle_);
  for (Reached const* const behind = search.front(Side::in).reached.data();; near_u = behind + near_u->by) {
    cycle_.push_back({near_u->vertex, near_u->time});
    if (near_u == behind) break;
  }
  found(*std::exchange(search.edge, nullptr), cycle_);
}

}  // namespace freshet::cycles
