#include "kernels/searches/sum_over_sources.hpp"

#include <cmath>
#include <numeric>

namespace freshet::searches {
namespace {

constexpr double kConfidence = 0.95;

// Serfling's bound (1974) on the mean of a sample without replacement of terms from 0 to 1, for all vertices
// at once.
double error_of_mean(double samples, double vertices) {
  if (samples >= vertices) return 0;
  double const unsampled = 1 - (samples - 1) / vertices;
  return std::min(1.0, std::sqrt(unsampled * std::log(2 * vertices / (1 - kConfidence)) / (2 * samples)));
}

}  // namespace

SumOverSources::SumOverSources(Setup& setup, Gathered::Direction direction)
    : direction_(direction),
      weighted_(setup.keys.flag("weighted").value_or(false)),
      samples_(setup.keys.count("samples")),
      seed_(setup.keys.count("seed")),
      limit_(read_gather_limit(setup.keys)) {
  constexpr std::uint64_t kMost = std::numeric_limits<std::int64_t>::max();
  if (samples_ == 0U) setup.keys.refuse("samples must be at least 1; leave it out for exact scores");
  if (seed_ && !samples_) setup.keys.refuse("seed= goes with samples=K");
  if (samples_ > kMost || seed_ > kMost) setup.keys.refuse("samples and seed must be below 2^63");
  setup.needs = {.weights = weighted_, .lengths = weighted_, .nonnegative = weighted_};
}

Facts SumOverSources::compute(Round& round) {
  Gathered const graph(round, direction_, limit_, weighted_);
  std::vector<Node> const sources = pick_sources(round, graph);
  std::vector<Node> mine;
  for (std::size_t at = number(round.group().rank()); at < sources.size(); at += round.group().size())
    mine.push_back(sources[at]);
  auto const count = static_cast<double>(sources.size());
  total_at_owners(round, graph, search(round, graph, mine), graph.size() / std::max(count, 1.0));
  if (!samples_) return {};
  return {{"samples", static_cast<std::int64_t>(*samples_)},
          {"seed", static_cast<std::int64_t>(seed_.value_or(0))},
          {"error_bound", graph.size() * most_from_one(round, graph) * error_of_mean(count, graph.size())},
          {"confidence", kConfidence}};
}

Table SumOverSources::table(Round& round) {
  return {round.vertex_column(), round.column("score", [&](Owned v) { return score_[v]; })};
}

std::vector<Node> SumOverSources::pick_sources(Round& round, Gathered const& graph) const {
  std::vector<Node> sources(graph.size());
  std::iota(sources.begin(), sources.end(), 0);
  if (!samples_ || *samples_ >= sources.size()) return sources;
  Executor const exec(round.team());
  std::vector<Owned> const mine =
      exec.select("sources::pick", owned_in(round.cover()), [&](Owned v) { return round.includes(v); });
  std::vector<std::uint64_t> lots(mine.size());
  exec.for_each("sources::draw", indices(mine.size()),
                [&](std::int64_t i) { lots[i] = mix(round.name(mine[i]).hash() ^ mix(seed_.value_or(0))); });
  lots = round.group().gather_everywhere(lots);
  auto const end = sources.begin() + static_cast<std::ptrdiff_t>(*samples_);
  std::ranges::partial_sort(sources, end, {}, [&](Node v) { return lots[v]; });
  return {sources.begin(), end};
}

void SumOverSources::total_at_owners(Round& round, Gathered const& graph, Sums sums, double scale) {
  struct Share {
    Owned vertex;
    double score;
  };
  Mail<Share> shares(round.group().size());
  std::vector<Share> all(graph.size());
  Executor(round.team()).for_each("sources::total", IndexRange<Node>{0, graph.size()}, [&](Node v) {
    double score = 0;
    sums.for_each([&](std::vector<double> const& some) { score += some.empty() ? 0 : some[v]; });
    all[v] = {graph.id(v).index, scale * score};
  });
  for (Node v = 0; v < graph.size(); ++v) {
    if (all[v].score > 0) shares.post(graph.id(v).owner, all[v]);
  }
  round.group().exchange(shares);
  score_.reset({round.cover().owned, 0});
  shares.read([&](Share share) { score_[share.vertex] += share.score; });
}

}  // namespace freshet::searches
