// The diameter, in hops and with direction ignored, and one connected pair that is so far apart.
//
// Exact, by bounding, on the gathered copy. A vertex is a *suspect* while it may be an end of a pair that
// is farther apart than the best one known.
//
// 1. One search of each component clears those that are too small or too shallow.
// 2. In the others, searches from central and outlying vertices in turn clear suspects (after Takes and
//    Kosters, 2011). The components are shared out over ranks and workers.
// 3. One end of a better pair lies more than half the best distance from its component's centre. Searches
//    from the suspects that do are shared out, the deepest first (iFUB: Crescenzi and others, 2013).
//
// A graph whose vertices all look alike, such as a torus, still needs searches from many of them.
//
// Valid because every search reads the same copy. On the live graph a bound from one search would not hold
// for the next.
#include <limits>

#include "kernels/diameter/hop_search.hpp"

namespace freshet {
namespace {

class DiameterBounds {
 public:
  using Node = Gathered::Node;
  struct Pair {
    std::uint32_t hops = 0;
    Node source = 0;
    Node target = 0;
    auto operator<=>(Pair const&) const = default;
  };

  DiameterBounds(Round& round, Gathered const& graph)
      : round_(round), graph_(graph), floor_(graph.size()), searchers_(round.team().size()) {}

  // Collective.
  Pair farthest_pair() && {
    std::vector<Component> const components = survey();
    share_out(round_, "diameter::narrow", components, [&](Worker worker, Component component) {
      if (component.ceiling > searcher(worker).best.hops) narrow(searcher(worker), component.hub);
    });
    agree();
    std::vector<Suspect> suspects;
    searchers_.for_each([&](std::optional<Searcher> const& some) {
      if (some) suspects.insert(suspects.end(), some->left.begin(), some->left.end());
    });
    try_each(round_.group().gather_everywhere(suspects));
    return best_;
  }

 private:
  static constexpr std::uint32_t kFar = std::numeric_limits<std::uint32_t>::max() / 2;

  struct Component {
    Node hub;
    std::uint32_t ceiling;  // on its diameter
  };
  struct Suspect {
    Node node;
    std::uint32_t depth = kFar;    // hops from the centre
    std::uint32_t ceiling = kFar;  // on the hops to another suspect

    [[nodiscard]] bool is_deep(Pair best) const { return 2 * depth > best.hops; }
  };
  struct Searcher {
    HopSearch search;
    Pair best;
    std::vector<Suspect> left;  // by step 2
    Array<bool> cleared;        // in step 3

    void run(Node source) {
      search.run(source);
      best = std::max(best, {search.eccentricity(), source, search.reached().back()});
    }
  };

  Searcher& searcher(Worker worker) {
    std::optional<Searcher>& own = searchers_[worker];
    return own ? *own : own.emplace(Searcher{HopSearch(graph_), best_, {}, Array<bool>(graph_.size())});
  }

  // Collective. Gives every searcher the best pair of all.
  void agree() {
    searchers_.for_each([&](auto const& some) { best_ = some ? std::max(best_, some->best) : best_; });
    best_ = round_.group().max(best_);
    searchers_.for_each([&](auto& some) {
      if (some) some->best = best_;
    });
  }

  // Step 1, the same on every rank.
  std::vector<Component> survey() {
    Searcher& lead = searcher(kLead);
    std::vector<Component> components;
    std::vector<bool> seen(graph_.size());
    for (Node start = 0; start < graph_.size(); ++start) {
      if (seen[start]) continue;
      lead.run(start);
      std::span<Node const> const members = lead.search.reached();
      for (Node const v : members) seen[v] = true;
      Node const hub = std::ranges::max(members, {}, [&](Node v) { return graph_.degree(v); });
      bool const is_cycle = graph_.degree(hub) == 2 && lead.search.halves_reached() == 2 * members.size();
      auto const ceiling = std::min(2 * lead.search.eccentricity(), static_cast<Node>(members.size() - 1));
      if (!is_cycle && ceiling > lead.best.hops) components.push_back({hub, ceiling});
    }
    best_ = lead.best;
    return components;
  }

  // Step 2. One worker goes on until it has spent a fair part of what step 3 would take all of them.
  void narrow(Searcher& own, Node hub) {
    constexpr std::int64_t kLeastTurns = 8;
    std::int64_t const cost_of_turn = std::int64_t{2} * round_.group().size() * round_.team().size();
    auto const is_deep = [&](Suspect const& suspect) { return suspect.is_deep(own.best); };
    own.run(hub);
    std::vector<Suspect> suspects;
    for (Node const v : own.search.reached()) suspects.push_back({v});
    for (std::int64_t turn = 1;; ++turn) {
      round_.check_cancelled();
      clear_suspects(own, suspects);
      std::int64_t const deep = std::ranges::count_if(suspects, is_deep);
      if (deep == 0 || (turn >= kLeastTurns && turn * cost_of_turn > deep)) break;
      raise_floors(own.search);
      own.run(turn % 2 == 1 ? outlying(own.search, suspects) : central(own.search));
    }
    std::ranges::copy_if(suspects, std::back_inserter(own.left), is_deep);
  }

  // Two suspects are no farther apart than their way through the last source, or through the centre. The
  // source becomes the centre if the suspects lie closer around it.
  static void clear_suspects(Searcher const& own, std::vector<Suspect>& suspects) {
    std::erase_if(suspects, [&](Suspect const& suspect) { return own.search.hops(suspect.node) == 0; });
    std::uint32_t most_hops = 0;
    std::uint32_t most_depth = 0;
    for (Suspect const& suspect : suspects) {
      most_hops = std::max(most_hops, own.search.hops(suspect.node));
      most_depth = std::max(most_depth, suspect.depth);
    }
    for (Suspect& suspect : suspects) {
      std::uint32_t const hops = own.search.hops(suspect.node);
      suspect.ceiling = std::min({suspect.ceiling, hops + most_hops, suspect.depth + most_depth});
      if (most_hops < most_depth) suspect.depth = hops;
    }
    std::erase_if(suspects, [&](Suspect const& suspect) { return suspect.ceiling <= own.best.hops; });
  }

  void raise_floors(HopSearch const& search) const {
    std::uint32_t const eccentricity = search.eccentricity();
    for (Node const v : search.reached()) {
      floor_[v] = std::max({floor_[v], search.hops(v), eccentricity - search.hops(v)});
    }
    floor_[search.reached().front()] = kFar;  // so that it is not searched from again
  }

  static Node outlying(HopSearch const& search, std::vector<Suspect> const& suspects) {
    return std::ranges::max(suspects, {}, [&](Suspect s) { return std::pair(search.hops(s.node), s.depth); })
        .node;
  }

  [[nodiscard]] Node central(HopSearch const& search) const {
    return std::ranges::min(search.reached(), {},
                            [&](Node v) { return std::pair(floor_[v], ~graph_.degree(v)); });
  }

  // Step 3, collective. The ranks compare their best pairs after waves that double in size.
  void try_each(std::vector<Suspect> suspects) {
    std::ranges::sort(suspects, std::greater(), [](Suspect s) { return std::pair(s.depth, s.node); });
    std::size_t size = std::size_t{4} * round_.group().size();
    for (std::span<Suspect const> rest = suspects; !rest.empty() && rest.front().is_deep(best_); size *= 2) {
      auto const wave = rest.first(std::min(size, rest.size()));
      rest = rest.subspan(wave.size());
      share_out(round_, "diameter::try", wave, [&](Worker worker, Suspect suspect) {
        Searcher& own = searcher(worker);
        if (!suspect.is_deep(own.best) || own.cleared[suspect.node]) return;
        own.run(suspect.node);
        for (Node const v : own.search.reached()) {
          if (own.search.hops(v) + own.search.eccentricity() > own.best.hops) break;
          own.cleared[v] = true;
        }
      });
      agree();
    }
  }

  Round& round_;
  Gathered const& graph_;
  Array<std::uint32_t> floor_;  // on each vertex's eccentricity; only its component's worker touches it
  PerWorker<std::optional<Searcher>> searchers_;
  Pair best_;
};

class Diameter final : public Analysis {
 public:
  explicit Diameter(std::int64_t limit) : limit_(limit) {}

  Facts compute(Round& round) override {
    Gathered const graph(round, Gathered::Direction::ignored, limit_);
    auto const pair = DiameterBounds(round, graph).farthest_pair();
    hops_ = pair.hops;
    if (hops_ > 0) ends_ = {graph.id(pair.source), graph.id(pair.target)};
    return {{"diameter", hops_}};
  }

  // A graph without edges has no pair.
  Table table(Round& round) override {
    std::size_t const rows = hops_ > 0 && round.group().is_root() ? 1 : 0;
    return {{"source", std::vector(rows, ends_.first)},
            {"target", std::vector(rows, ends_.second)},
            {"distance", std::vector(rows, hops_)}};
  }

 private:
  std::int64_t limit_;
  std::int64_t hops_ = 0;
  std::pair<VertexId, VertexId> ends_;
};

}  // namespace

std::unique_ptr<Analysis> make_diameter(Setup& setup) {
  return std::make_unique<Diameter>(read_gather_limit(setup.keys));
}

}  // namespace freshet
