// Strongly connected components, each labelled by one of its vertices, on the partitioned copy.
//
// The likely giant comes first: what a hub reaches, and is reached from (Fleischer, Hendrickson and Pinar,
// 2000). A single rank finishes with a depth-first search. Several keep the open vertices in *parts*, of
// which no component spans two. Within its part each vertex finds the first, in a random order, that reaches
// it, and the first that it reaches. If those are one, that labels its component. Otherwise the pair names
// its next part, so that long chains halve.
//
// Valid because it reads only the copy. Live, the searches along and against the edges would see two graphs.
#include <bit>

#include "kernels/exec/worklist.hpp"
#include "kernels/paths/tree.hpp"

namespace freshet::scc {
namespace {

// A vertex's place in the random order. Multiplying by an odd number can be undone.
using Lot = std::uint64_t;
constexpr Lot kScatter = 0x9e3779b97f4a7c15;
constexpr Lot kUnscatter = 0xf1de83e19937733d;
static_assert(kScatter * kUnscatter == 1);

Lot lot_of(VertexId v) { return std::bit_cast<Lot>(v) * kScatter; }
VertexId vertex_with(Lot lot) { return std::bit_cast<VertexId>(lot * kUnscatter); }

class Splitting {
 public:
  Splitting(Round& round, PerVertex<VertexId>& labels) : round_(round), labels_(labels) {}

  // Collective.
  void run() {
    take_giant();
    if (round_.group().size() == 1) return finish_alone();
    while (split_parts()) {
    }
  }

 private:
  static constexpr std::uint64_t kLabelled = 0;  // in place of a part

  struct Hub {
    std::uint64_t paths = 0;  // of two edges through it
    VertexId vertex{};
    Hub operator+(Hub other) const { return other.paths > paths ? other : *this; }
  };
  struct Offer {
    Vertex vertex;
    Lot lot;
  };

  [[nodiscard]] Neighbours row(Owned v, Side side) const { return copy_.rows(side).slice(v); }
  void label(Owned v, VertexId member) { labels_[v] = member, part_[v] = kLabelled; }

  void take_giant() {
    Hub const hub = round_.group().sum(exec_.reduce<Hub>("scc::hub", owned_, [&](Owned v, Hub& best) {
      best = best + Hub{row(v, Side::in).size() * row(v, Side::out).size(), round_.id(v)};
    }));
    std::vector<Owned> roots;
    if (hub.paths > 0 && hub.vertex.owner == round_.group().rank()) roots.push_back(hub.vertex.index);
    Trees from_hub(Heading::forward);
    Trees to_hub(Heading::backward);
    search(round_, from_hub, roots);
    search(round_, to_hub, roots);
    exec_.for_each("scc::giant", owned_, [&](Owned v) {
      bool const is_reached = from_hub.depth[v] != kUnreached;
      bool const reaches = to_hub.depth[v] != kUnreached;
      part_[v] = is_reached ? 1 : reaches ? 2 : 3;
      if (is_reached && reaches) label(v, hub.vertex);
      if (row(v, Side::in).empty() || row(v, Side::out).empty()) label(v, round_.id(v));
    });
  }

  // Gabow's search (2000), without recursion. A vertex's number is its place on the stack, from 1.
  void finish_alone() {
    PerVertex<std::size_t> number(round_.cover());
    std::vector<Owned> stack;
    std::vector<std::size_t> starts;  // of the stack's stretches that are known to be strongly connected
    std::vector<std::pair<Owned, Neighbours>> path;
    auto const enter = [&](Owned v) {
      stack.push_back(v);
      starts.push_back(number[v] = stack.size());
      path.emplace_back(v, row(v, Side::out));
    };
    for (Owned const root : round_.owned()) {
      if (part_[root] != kLabelled) enter(root);
      while (!path.empty()) {
        if (auto& [u, rest] = path.back(); !rest.empty()) {
          Owned const v = std::exchange(rest, rest.subspan(1))[0].owned();
          if (part_[v] == kLabelled) continue;
          while (number[v] != 0 && starts.back() > number[v]) starts.pop_back();
          if (number[v] == 0) enter(v);
        } else {
          if (starts.back() == number[u]) {
            for (starts.pop_back(); stack.size() >= number[u]; stack.pop_back())
              label(stack.back(), round_.id(u));
          }
          path.pop_back();
        }
      }
    }
  }

  // Collective. Returns whether any vertex was open.
  bool split_parts() {
    round_.halo().fill_ghosts(part_);
    auto const is_open = [&](Owned v) { return part_[v] != kLabelled; };
    std::vector<Owned> const alone = exec_.select("scc::alone", owned_, [&](Owned v) {
      auto const leads_out = [&](Side side) {
        return std::ranges::none_of(row(v, side), [&](Vertex u) { return part_[u] == part_[v]; });
      };
      return is_open(v) && (leads_out(Side::out) || leads_out(Side::in));
    });
    exec_.for_each("scc::label_alone", list_of(alone), [&](Owned v) { label(v, round_.id(v)); });
    std::vector<Owned> const open = exec_.select("scc::open", owned_, is_open);
    if (!round_.group().any(!open.empty())) return false;

    PerVertex<Lot> const ancestor = spread(open, Side::out);
    PerVertex<Lot> const descendant = spread(open, Side::in);
    exec_.for_each("scc::split", list_of(open), [&](Owned v) {
      part_[v] = mix(ancestor[v] ^ mix(descendant[v])) | 1;  // parts that collide only stay together longer
      if (ancestor[v] == descendant[v]) label(v, vertex_with(ancestor[v]));
    });
    return true;
  }

  // Collective. For each open vertex, the least lot that comes to it that way within its part. A rank follows
  // its own edges as far as they go, and only then tells the owners of ghosts.
  PerVertex<Lot> spread(std::vector<Owned> const& open, Side side) {
    PerVertex<Lot> least;
    least.reset(round_.cover(), ~Lot{0});
    Worklist<Offer> taken(exec_);
    Worklist<Offer> crossing(exec_);
    auto const offer = [&](auto const& atomics, Vertex v, Lot lot) {
      for (Lot held = atomics.load(least[v]); lot < held; held = atomics.load(least[v])) {
        if (atomics.replace(least[v], held, lot)) return (v.is_ghost() ? crossing : taken).push({v, lot});
      }
    };
    exec_.for_each("scc::draw", list_of(open), [&](Owned v) {
      taken.push({v, least[v] = lot_of(round_.id(v))});
    });
    for (Mail<Offer> mail(round_.group().size());;) {
      for (ItemList<Offer> frontier{}; (frontier = in_chunks(taken.take())).size > 0;) {
        auto const atomics = exec_.atomics(frontier);
        exec_.for_each("scc::spread", frontier, [&](Offer from) {
          if (atomics.load(least[from.vertex]) != from.lot) return;
          for (Vertex const v : row(from.vertex.owned(), side)) {
            if (part_[v] == part_[from.vertex]) offer(atomics, v, from.lot);
          }
        });
      }
      for (auto const [v, lot] : crossing.take_to_host()) {
        if (least[v] == lot) mail.post(round_.id(v).owner, {round_.id(v).index, lot});
      }
      if (round_.group().exchange(mail) == 0) return least;
      mail.read([&](Offer const& next) {
        if (part_[next.vertex] != kLabelled && next.lot < least[next.vertex])
          taken.push({next.vertex, least[next.vertex] = next.lot});
      });
    }
  }

  Round& round_;
  PerVertex<VertexId>& labels_;
  Copy const& copy_ = round_.copy();
  Executor exec_{round_.team()};
  IndexRange<Owned> owned_ = owned_in(round_.cover());
  PerVertex<std::uint64_t> part_{round_.cover()};
};

class StrongComponents final : public Analysis {
 public:
  Facts compute(Round& round) override {
    labels_.reset({round.cover().owned, 0});
    Splitting(round, labels_).run();
    auto const count = [&](Owned v, std::int64_t& sum) {
      sum += static_cast<int>(round.includes(v) && labels_[v] == round.id(v));
    };
    auto const mine =
        Executor(round.team()).reduce<std::int64_t>("scc::count", owned_in(round.cover()), count);
    return {{"components", round.group().sum(mine)}};
  }

  Table table(Round& round) override {
    return {round.vertex_column(), round.column("component", [&](Owned v) { return labels_[v]; })};
  }

 private:
  PerVertex<VertexId> labels_;
};

}  // namespace
}  // namespace freshet::scc

namespace freshet {

std::unique_ptr<Analysis> make_scc(Setup& /*setup*/) { return std::make_unique<scc::StrongComponents>(); }

}  // namespace freshet
