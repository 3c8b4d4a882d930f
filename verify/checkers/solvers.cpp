// PageRank and Katz: the residual of the published scores is worked out from its definition.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "verify/checkers/checkers.hpp"

namespace freshet::verify {
namespace {

using Vector = std::vector<long double>;

// What a solver in doubles may lose, for each unit of score.
constexpr double kRounding = 1e-12;

Vector scores(Answer const& answer) {
  Vector x(answer.rows());
  for (Vertex v = 0; v < answer.rows(); ++v) x[v] = answer.number(v, 1);
  return x;
}

// The 1-norm of the difference, over the entries that `a` has.
double distance(Vector const& a, Vector const& b) {
  long double sum = 0;
  for (std::size_t v = 0; v < a.size(); ++v) sum += std::abs(a[v] - b[v]);
  return static_cast<double>(sum);
}

// The vertices that PageRank jumps to.
std::vector<Vertex> sources_in(Answer const& answer, Graph const& graph) {
  if (auto const* const names = find_fact<std::vector<std::string>>(answer.claim(), "from"))
    return answer.find_all(*names);
  std::vector<Vertex> sources(graph.size());
  std::iota(sources.begin(), sources.end(), 0);
  return sources;
}

Vector pagerank_step(Answer const& answer, Graph const& graph, double alpha, Vector const& x) {
  Vector out(graph.size());
  for_each_weighted_arc(answer, graph,
                        [&](Vertex from, Vertex /*to*/, double weight) { out[from] += weight; });
  long double spread = 1 - alpha;
  for (Vertex v = 0; v < graph.size(); ++v) spread += out[v] == 0 ? alpha * x[v] : 0;
  Vector next(graph.size());
  std::vector<Vertex> const sources = sources_in(answer, graph);
  for (Vertex const v : sources) next[v] = spread / sources.size();
  for_each_weighted_arc(answer, graph, [&](Vertex from, Vertex to, double weight) {
    if (weight > 0) next[to] += alpha * x[from] * weight / out[from];
  });
  return next;
}

// A solver may stop where α is so near its limit that a thousand iterations gain next to nothing.
bool gave_up(Claim const& claim) {
  constexpr double kNearOne = 1 - 1e-4;
  auto const* const reason = find_fact<std::string>(claim, "reason");
  return reason != nullptr && *reason == "slow" && number_fact(claim, "iterations") > 1000 &&
         (claim.kind == "katz" || number_fact(claim, "alpha") > kNearOne);
}

Objection compare_residual(Claim const& claim, double truth, double rounding) {
  double const stated = number_fact(claim, "residual");
  double const slack = 1e-6 * stated + rounding;
  bool const tracked = claim.mode == "track";
  if (!(truth <= stated + slack) || (!tracked && truth < stated - slack)) {
    return fmt::format("the residual of these scores is {:.7g}, not {:.7g}", truth, stated);
  }
  bool const converged = fact<bool>(claim, "converged");
  if (converged && stated > number_fact(claim, "tol")) {
    refuse("it is called converged, but its residual {:.7g} is above tol", stated);
  }
  if (!converged && (tracked || claim.final) && stated > rounding && !gave_up(claim)) {
    refuse("a {} result must converge, but its residual is {:.7g}", tracked ? "tracked" : "final", stated);
  }
  return {};
}

// Scores with residual r are within r / (1 - alpha) of the solution, in the 1-norm.
Objection check_top_pagerank(Answer const& answer, Graph const& graph, double alpha) {
  constexpr double kPrecision = 1e-10;
  constexpr int kMostSteps = 1000;
  Vector solution(graph.size(), 1.0L / graph.size());
  double residual = 1;
  for (int step = 0; step < kMostSteps && residual > kPrecision; ++step) {
    Vector next = pagerank_step(answer, graph, alpha, solution);
    residual = distance(next, solution);
    solution = std::move(next);
  }
  double const margin = (number_fact(answer.claim(), "residual") + residual + kRounding) / (1 - alpha);
  if (double const error = distance(scores(answer), solution); error > margin) {
    return fmt::format("the scores are off by {:.3g}, where their residual allows {:.3g}", error, margin);
  }
  return compare_left_out(answer, {solution.begin(), solution.end()}, margin);
}

}  // namespace

Objection check_pagerank(Answer const& answer, Graph const& graph) {
  double const alpha = number_fact(answer.claim(), "alpha");
  if (answer.cut()) return check_top_pagerank(answer, graph, alpha);
  Vector const x = scores(answer);
  auto const sum = static_cast<double>(std::accumulate(x.begin(), x.end(), 0.0L));
  if (!x.empty() && std::abs(sum - 1) > 1e-9) refuse("the scores sum to {}, not 1", sum);
  return compare_residual(answer.claim(), distance(x, pagerank_step(answer, graph, alpha, x)), kRounding);
}

Objection check_no_source(Answer const& answer) {
  std::vector<Vertex> const sources = sources_in(answer, answer.allowed().steady);
  return sources.empty() ? Objection()
                         : fmt::format("there are no rows, though {} exists", answer.name(sources[0]));
}

Objection check_katz(Answer const& answer, Graph const& graph) {
  double const alpha = number_fact(answer.claim(), "alpha");
  Vector const x = scores(answer);
  // Past its limit the equation still has a solution, but not a positive one.
  for (Vertex v = 0; v < graph.size(); ++v) {
    if (x[v] <= 0 && fact<bool>(answer.claim(), "converged")) {
      refuse("the score of {} is not positive", answer.name(v));
    }
  }
  Vector next(graph.size(), 1);
  for_each_weighted_arc(answer, graph,
                        [&](Vertex from, Vertex to, double weight) { next[to] += alpha * x[from] * weight; });
  double const n = std::max(graph.size(), 1U);
  return compare_residual(answer.claim(), distance(x, next) / n,
                          kRounding * distance(x, Vector(x.size())) / n);
}

}  // namespace freshet::verify
