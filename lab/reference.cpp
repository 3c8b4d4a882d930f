#include <algorithm>
#include <cmath>

#include <freshet/function_ref.hpp>
#include <freshet/lab.hpp>

namespace freshet::lab {
namespace {

// Adds each choice about the doubts to `graph` in turn, until one `fits`.
bool some_choice_fits(verify::Graph& graph, std::span<verify::Doubt const> doubts, FunctionRef<bool()> fits) {
  if (doubts.empty()) return fits();
  verify::Doubt const& doubt = doubts.front();
  if (!doubt.lasting && some_choice_fits(graph, doubts.subspan(1), fits)) return true;
  if (std::max(doubt.source, doubt.target) >= graph.size()) return false;
  return std::ranges::any_of(doubt.weights, [&](double weight) {
    graph.edges.push_back({doubt.source, doubt.target, weight});
    bool const found = some_choice_fits(graph, doubts.subspan(1), fits);
    graph.edges.pop_back();
    return found;
  });
}

}  // namespace

Check against(std::function<Values(verify::Graph const&)> reference, double tolerance) {
  return [reference = std::move(reference), tolerance](verify::Claim const& claim,
                                                       verify::History const& history) {
    using Kind = verify::Verdict::Kind;
    Values claimed;
    for (auto const& row : claim.rows.cells) {
      if (!claimed.emplace(row.at(0), std::stod(row.at(1))).second) {
        return verify::Verdict{Kind::wrong, "vertex " + row[0] + " has two rows"};
      }
    }
    auto const same = [&](auto const& a, auto const& b) {
      return a.first == b.first && std::abs(a.second - b.second) <= tolerance;
    };
    verify::Allowed allowed = history.allowed(claim.first, claim.last);
    verify::Graph& graph = allowed.steady;
    auto const fits = [&] { return std::ranges::equal(claimed, reference(graph), same); };
    // The vertices that came after `first` may be left out, the latest first.
    while (!some_choice_fits(graph, allowed.doubts, fits)) {
      if (graph.size() == history.vertices_at(claim.first)) {
        return verify::Verdict{Kind::wrong, "the reference gives this on none of the allowed graphs"};
      }
      graph.names.pop_back();
    }
    return verify::Verdict{};
  };
}

}  // namespace freshet::lab
