// The distance from a source to each vertex that it reaches, by weight, and a tree of shortest paths.
//
// Δ-stepping (Meyer and Sanders, 2003) on the partitioned copy. In a step each rank empties the least
// bucket that any rank has, and one exchange carries its offers to other ranks' vertices and finds the next
// least bucket. A rank with little to do runs ahead into later buckets, which saves steps on long paths.
// A parent changes only when the distance falls, so edges of weight 0 close no circle of parents.
//
// Valid because it reads only the copy. On the live graph it would not be: it may read a row many times,
// and a weight can change in between. The tracker is a Mender.
#include <atomic>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/format.h>

#include <freshet/round.hpp>

#include "kernels/exec/worklist.hpp"
#include "kernels/graph/weights.hpp"
#include "kernels/paths/mender.hpp"

namespace freshet {
namespace {

void refuse_negative_weights(Round& round) {
  Executor const exec(round.team());
  exec.for_each("sssp::check", in_chunks(owned_in(round.cover())), [&](Owned u) {
    if (round.mode() == Mode::copy)
      return check_weights(round, u, round.copy().rows(Side::out).row(u), "sssp");
    for (auto const& [v, values] : round.readers().valued(exec.worker(), u, Side::out)) {
      if (values.weight < 0) refuse_weight(round, u, v, values.weight, "sssp");
    }
  });
}

// An offer that overflowed does no harm if its vertex has a shorter path. `is_reached` must know the ghosts.
void refuse_overflow(Round& round, FunctionRef<bool(Vertex)> is_reached) {
  Executor const exec(round.team());
  exec.for_each("sssp::overflow", in_chunks(owned_in(round.cover())), [&](Owned u) {
    if (!is_reached(u)) return;
    for (Vertex const v : round.rows(exec.worker()).row(u, Side::out)) {
      if (is_reached(v)) continue;
      throw Error(
          fmt::format("the distance to {} overflows: the weights on its way add up to more than {:.2g}",
                      round.name(v).spelling(), std::numeric_limits<double>::max()));
    }
  });
}

template <class Distance, class Parent>
Table distance_table(Round& round, Distance const& distance, Parent const& parent) {
  auto const column = [&](char const* title, auto const& cell) {
    return round.column(title, cell, [&](Owned v) { return distance(v) != kNoPath; });
  };
  return {column("vertex", [&](Owned v) { return round.id(v); }), column("distance", distance),
          column("parent", parent)};
}

// Collective. A typical weight over the mean degree. A geometric mean, since a few huge weights would
// otherwise put all other vertices in one bucket.
double choose_delta(Round& round) {
  Copy const& copy = round.copy();
  Array<double> const& weights = copy.rows(Side::out).weights;
  double logarithms = 0;
  double sampled = 0;
  for (std::size_t at = 0; at < weights.size(); at += weights.size() / 1024 + 1) {
    if (weights[at] == 0) continue;
    logarithms += std::log(weights[at]);
    ++sampled;
  }
  sampled = std::max(round.group().sum(sampled), 1.0);
  double const typical = std::exp(round.group().sum(logarithms) / sampled);
  double const degree = 1 + static_cast<double>(copy.edges) / static_cast<double>(copy.vertices + 1);
  return std::clamp(typical / degree, std::numeric_limits<double>::min(), std::numeric_limits<double>::max());
}

struct PathTree {
  PerVertex<double> distance;  // of a ghost: the best that this rank has offered
  PerVertex<VertexId> parent;
};

class DeltaStepping {
 public:
  explicit DeltaStepping(Round& round)
      : round_(round),
        exec_(round.team()),
        rows_(round.copy().rows(Side::out)),
        delta_(choose_delta(round)),
        tree_{PerVertex<double>(round.cover(), kNoPath), PerVertex<VertexId>({round.cover().owned, 0})},
        won_(exec_),
        mail_(round.group().size()) {}

  // `source` is set on its owner.
  PathTree from(std::vector<Owned> const& sources) && {
    for (Owned const source : sources) take({source, round_.id(source), 0});
    for (Least least{0}; least.bucket != kNoPath;) {
      round_.check_cancelled();
      empty_buckets(least.bucket);
      least = std::exchange(least_posted_, {}) + Least{buckets_.empty() ? kNoPath : buckets_.begin()->first};
      least = round_.group().exchange(mail_, least);
      mail_.read([&](Offer const& offer) { take(offer); });
    }
    if (round_.group().any(overflowed_)) {
      round_.halo().fill_ghosts(tree_.distance);
      refuse_overflow(round_, [&](Vertex v) { return tree_.distance[v] != kNoPath; });
    }
    return std::move(tree_);
  }

 private:
  struct Offer {
    Vertex vertex;
    VertexId parent;
    double distance;
  };
  struct Waiting {
    Owned vertex;
    double distance;  // out of date if the vertex has come nearer since
  };
  struct Least {
    double bucket = kNoPath;
    Least operator+(Least other) const { return {std::min(bucket, other.bucket)}; }
  };

  [[nodiscard]] double bucket_of(double distance) const {
    return std::min(std::floor(distance / delta_), std::numeric_limits<double>::max());
  }

  void empty_buckets(double least) {
    constexpr std::size_t kRunAhead = 256;  // vertices
    for (std::size_t done = 0; !buckets_.empty();) {
      done += buckets_.begin()->second.size();
      if (buckets_.begin()->first > least && done > kRunAhead) return;
      auto bucket = buckets_.extract(buckets_.begin());
      relax(bucket.mapped());
      bucket.mapped().clear();
      spare_ = std::move(bucket);
    }
  }

  // Workers race only to lower distances. Of the offers that won, one still stands, and names the parent.
  void relax(std::vector<Waiting> const& bucket) {
    ItemList<Waiting> const waiting = in_chunks(list_of(bucket), 64);
    HostAtomics const atomics = exec_.atomics(waiting);
    exec_.for_each("sssp::relax", waiting, [&](Waiting const& from) {
      if (atomics.load(tree_.distance[from.vertex]) < from.distance) return;
      WeightedNeighbours const row = rows_.row(from.vertex);
      for (std::size_t i = 0; i < row.vertices.size(); ++i) {
        double const offered = from.distance + row.weight(i);
        if (offered == kNoPath) overflowed_.store(true, std::memory_order_relaxed);
        if (lower(atomics, row.vertices[i], offered))
          won_.push({row.vertices[i], round_.id(from.vertex), offered});
      }
    });
    for (Offer const& offer : won_.take_to_host()) {
      if (offer.distance == tree_.distance[offer.vertex])
        offer.vertex.is_ghost() ? post(offer) : enter(offer);
    }
  }

  [[nodiscard]] bool lower(HostAtomics atomics, Vertex v, double offered) const {
    for (double held = 0; offered < (held = atomics.load(tree_.distance[v]));) {
      if (atomics.replace(tree_.distance[v], held, offered)) return true;
    }
    return false;
  }

  void take(Offer const& offer) {
    if (lower({.shared = false}, offer.vertex, offer.distance)) enter(offer);
  }

  void enter(Offer const& offer) {
    tree_.parent[offer.vertex] = offer.parent;
    double const number = bucket_of(offer.distance);
    auto bucket = buckets_.lower_bound(number);
    if (bucket == buckets_.end() || bucket->first != number) {
      if (spare_) spare_.key() = number;
      bucket = spare_ ? buckets_.insert(bucket, std::move(spare_)) : buckets_.try_emplace(bucket, number);
    }
    bucket->second.push_back({offer.vertex.owned(), offer.distance});
  }

  void post(Offer const& offer) {
    VertexId const id = round_.id(offer.vertex);
    mail_.post(id.owner, {id.index, offer.parent, offer.distance});
    least_posted_ = least_posted_ + Least{bucket_of(offer.distance)};
  }

  Round& round_;
  Executor exec_;
  Csr const& rows_;
  double delta_;
  PathTree tree_;
  std::map<double, std::vector<Waiting>> buckets_;  // those that are not empty, by their numbers
  decltype(buckets_)::node_type spare_;             // or a path would allocate for each vertex
  Worklist<Offer> won_;
  Mail<Offer> mail_;
  Least least_posted_;
  std::atomic<bool> overflowed_ = false;
};

class ShortestPaths final : public Analysis {
 public:
  explicit ShortestPaths(std::string source) : source_(std::move(source)) {}

  Facts compute(Round& round) override {
    refuse_negative_weights(round);
    tree_ = DeltaStepping(round).from(NamedVertices({source_}).find(round));
    return {{"source", source_}};
  }

  Table table(Round& round) override {
    return distance_table(
        round, [&](Owned v) { return tree_.distance[v]; }, [&](Owned v) { return tree_.parent[v]; });
  }

 private:
  std::string source_;
  PathTree tree_;
};

// The Mender's rule for the least sum of weights.
struct LeastWeight : RuleBase {
  using Cost = double;
  using Edge = double;
  static constexpr bool kBestFirst = true;

  explicit LeastWeight(std::string const& source) : RuleBase(Heading::forward), roots({source}) {}

  [[nodiscard]] std::optional<double> root_cost(Round const& round, Owned v, bool is_new) const {
    return is_new && roots.contains(round, v) ? std::optional(0.0) : std::nullopt;
  }
  std::optional<double> extend(double cost, double weight) const {
    if (cost + weight != kNoPath) return cost + weight;
    has_overflowed.store(true, std::memory_order_relaxed);
    return std::nullopt;
  }
  template <class Visit>
  std::size_t for_row(Round& round, Worker worker, Owned v, Way way, Visit const& visit) const {
    ValuedRow const row = round.readers().valued(worker, v, trees.side(way));
    for (auto const& [u, values] : row) visit(u, values.weight);
    return row.size();
  }
  template <class Visit>
  static void for_edge(Round& round, LoggedHalf const& half, Visit const& visit) {
    if (auto const values = round.readers().exact(kLead).find(half.row, half.side, half.neighbour))
      visit(values->weight);
  }
  static EdgeChange<double> change_of(Revision const& revision) {
    double const before = revision.was_present() ? revision.before.weight : kNoPath;
    double const after = revision.is_present() && !revision.is_birth() ? revision.after.weight : kNoPath;
    return {after > before, after < before, after};
  }

  NamedVertices roots;
  PerVertex<double> costs;
  mutable std::atomic<bool> has_overflowed = false;
};

class TrackedPaths final : public Analysis {
 public:
  explicit TrackedPaths(std::string const& source) : source_(source), rule_(source) {}

  Facts compute(Round& round) override {
    refuse_negative_weights(round);
    mender_.search(round, rule_.roots.find(round));
    return facts(round);
  }

  Facts update(Round& round) override {
    check_revised_weights(round, "sssp");
    mender_.begin(round);
    mender_.take_changes(round, round.readers().revisions());
    return mender_.mend(round) ? facts(round) : compute(round);
  }

  Table table(Round& round) override {
    return distance_table(
        round, [&](Owned v) { return has_path(v) ? rule_.costs[v] : kNoPath; },
        [&](Owned v) { return round.id(rule_.trees.parent[v]); });
  }

 private:
  [[nodiscard]] bool has_path(Vertex v) const { return mender_.label(v).has_path(); }

  Facts facts(Round& round) const {
    if (round.group().any(rule_.has_overflowed))
      refuse_overflow(round, [&](Vertex v) { return has_path(v); });
    return {{"source", source_}};
  }

  std::string source_;
  LeastWeight rule_;
  Mender<LeastWeight> mender_{rule_};
};

}  // namespace

std::unique_ptr<Analysis> make_sssp(Setup& setup) {
  std::string const source = setup.named.emplace_back(setup.spell(setup.keys.required_text("source")));
  setup.needs = {.weights = true, .lengths = true, .nonnegative = true};
  if (setup.mode == Mode::copy) return std::make_unique<ShortestPaths>(source);
  return std::make_unique<TrackedPaths>(source);
}

}  // namespace freshet
