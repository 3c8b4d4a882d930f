// The distance from a source to each vertex that it reaches, by weight, and a tree of shortest paths.
//
// Δ-stepping (Meyer and Sanders, 2003) on the partitioned copy. In a step each rank empties the least
// bucket that any rank has, and one exchange carries its offers to other ranks' vertices and finds the next
// least bucket. A rank with little to do runs ahead into later buckets, which saves steps on long paths.
// A parent changes only when the distance falls, so edges of weight 0 close no circle of parents.
//
// Valid because it reads only the copy. On the live graph it would not be: it may read a row many times,
// and a weight can change in between.
#include <atomic>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/format.h>

#include <freshet/round.hpp>

namespace freshet {
namespace {

constexpr double kUnreached = std::numeric_limits<double>::infinity();

void refuse_negative_weights(Round& round) {
  round.for_rows("sssp::check", [&](Worker /*worker*/, Rows& /*rows*/, Owned u) {
    WeightedNeighbours const row = round.copy().rows(Side::out).row(u);
    auto const bad = std::ranges::find_if(row.weights, [](double weight) { return weight < 0; });
    if (bad == row.weights.end()) return;
    throw Error(fmt::format("the edge from {} to {} has the weight {}, and sssp needs weights of at least 0",
                            round.name(u).spelling(),
                            round.name(row.vertices[bad - row.weights.begin()]).spelling(), *bad));
  });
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
        delta_(choose_delta(round)),
        tree_{PerVertex<double>(round.cover(), kUnreached), PerVertex<VertexId>({round.cover().owned, 0})},
        won_(round.team().size()),
        mail_(round.group().size()) {}

  // `source` is set on its owner.
  PathTree from(std::optional<Owned> source) && {
    if (source) take({*source, round_.id(*source), 0});
    for (Least least{0}; least.bucket != kUnreached;) {
      round_.check_cancelled();
      empty_buckets(least.bucket);
      least =
          std::exchange(least_posted_, {}) + Least{buckets_.empty() ? kUnreached : buckets_.begin()->first};
      least = round_.group().exchange(mail_, least);
      mail_.read([&](Offer const& offer) { take(offer); });
    }
    if (round_.group().any(overflowed_)) refuse_overflow();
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
    double bucket = kUnreached;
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
      relax(buckets_.extract(buckets_.begin()).mapped());
    }
  }

  // Workers race only to lower distances. Of the offers that won, one still stands, and names the parent.
  void relax(std::vector<Waiting> const& bucket) {
    Csr const& rows = round_.copy().rows(Side::out);
    round_.team().for_chunks("sssp::relax", std::ssize(bucket), 64, [&](Worker worker, auto from, auto to) {
      for (auto const [u, distance] : std::span(bucket).subspan(from, to - from)) {
        if (std::atomic_ref(tree_.distance[u]).load(std::memory_order_relaxed) < distance) continue;
        WeightedNeighbours const row = rows.row(u);
        for (std::size_t i = 0; i < row.vertices.size(); ++i) {
          Vertex const v = row.vertices[i];
          double const offered = distance + row.weight(i);
          if (offered == kUnreached) overflowed_.store(true, std::memory_order_relaxed);
          if (lower(v, offered)) won_[worker].push_back({v, round_.id(u), offered});
        }
      }
    });
    won_.for_each([&](std::vector<Offer>& offers) {
      for (Offer const& offer : offers) {
        if (offer.distance != tree_.distance[offer.vertex]) continue;
        offer.vertex.is_ghost() ? post(offer) : enter(offer);
      }
      offers.clear();
    });
  }

  [[nodiscard]] bool lower(Vertex v, double offered) const {
    std::atomic_ref const distance(tree_.distance[v]);
    for (double held = distance.load(std::memory_order_relaxed); offered < held;) {
      if (distance.compare_exchange_weak(held, offered, std::memory_order_relaxed)) return true;
    }
    return false;
  }

  // An offer that overflowed does no harm if its vertex has a shorter path.
  void refuse_overflow() {
    round_.halo().fill_ghosts(tree_.distance);
    round_.for_rows("sssp::overflow", [&](Worker /*worker*/, Rows& rows, Owned u) {
      if (tree_.distance[u] == kUnreached) return;
      for (Vertex const v : rows.row(u, Side::out)) {
        if (tree_.distance[v] != kUnreached) continue;
        throw Error(
            fmt::format("the distance to {} overflows: the weights on its way add up to more than {:.2g}",
                        round_.name(v).spelling(), std::numeric_limits<double>::max()));
      }
    });
  }

  void take(Offer const& offer) {
    if (lower(offer.vertex, offer.distance)) enter(offer);
  }

  void enter(Offer const& offer) {
    tree_.parent[offer.vertex] = offer.parent;
    buckets_[bucket_of(offer.distance)].push_back({offer.vertex.owned(), offer.distance});
  }

  void post(Offer const& offer) {
    VertexId const id = round_.id(offer.vertex);
    mail_.post(id.owner, {id.index, offer.parent, offer.distance});
    least_posted_ = least_posted_ + Least{bucket_of(offer.distance)};
  }

  Round& round_;
  double delta_;
  PathTree tree_;
  std::map<double, std::vector<Waiting>> buckets_;  // those that are not empty, by their numbers
  PerWorker<std::vector<Offer>> won_;
  Mail<Offer> mail_;
  Least least_posted_;
  std::atomic<bool> overflowed_ = false;
};

class ShortestPaths final : public Analysis {
 public:
  explicit ShortestPaths(std::string source) : source_(std::move(source)) {}

  Facts compute(Round& round) override {
    refuse_negative_weights(round);
    tree_ = DeltaStepping(round).from(round.find_owned(source_));
    return {{"source", source_}};
  }

  Table table(Round& round) override {
    auto const reached = [&](Owned v) { return tree_.distance[v] != kUnreached; };
    auto const column = [&](char const* title, auto const& cell) {
      return round.column(title, cell, reached);
    };
    return {column("vertex", [&](Owned v) { return round.id(v); }),
            column("distance", [&](Owned v) { return tree_.distance[v]; }),
            column("parent", [&](Owned v) { return tree_.parent[v]; })};
  }

 private:
  std::string source_;
  PathTree tree_;
};

}  // namespace

std::unique_ptr<Analysis> make_sssp(Setup& setup) {
  return std::make_unique<ShortestPaths>(setup.named.emplace_back(setup.keys.required_text("source")));
}

}  // namespace freshet
