// The edges of the copy itself, with weights and times if the graph has any.
//
// Valid because the copy decides each edge once (graph/copy.cpp). It need not match any one moment.
#include <cmath>

#include <freshet/round.hpp>

namespace freshet {
namespace {

class Subgraph final : public Analysis {
 public:
  explicit Subgraph(bool has_all_columns) : has_all_columns_(has_all_columns) {}

  Facts compute(Round& round) override {
    auto const has_time = [](Copy::TimedEdge const& edge) { return edge.time != kNoTime; };
    has_weights_ = round.has_weights() || has_all_columns_;
    has_times_ = round.group().any(std::ranges::any_of(round.copy().timed, has_time)) || has_all_columns_;
    return {};
  }

  Table table(Round& round) override {
    std::vector<Copy::TimedEdge> const& edges = round.copy().timed;
    auto const column = [&](char const* title, auto const& cell) {
      std::vector<decltype(cell(Copy::TimedEdge{}))> cells(edges.size());
      std::ranges::transform(edges, cells.begin(), cell);
      return Column{title, std::move(cells)};
    };
    bool const is_timed = has_times_ && round.clock() != kNoClock;
    Table rows = is_timed ? Table() : round.edge_table(has_weights_);
    if (is_timed) {
      rows.push_back(column("source", [&](Copy::TimedEdge edge) { return round.id(edge.source); }));
      rows.push_back(column("target", [&](Copy::TimedEdge edge) { return round.id(edge.target); }));
      if (has_weights_) rows.push_back(column("weight", [](Copy::TimedEdge edge) { return edge.weight; }));
    }
    if (!has_times_) return rows;
    std::vector<double> times(std::get<std::vector<VertexId>>(rows[0].cells).size(), std::nan(""));
    for (std::size_t i = 0; i < edges.size(); ++i) {
      if (edges[i].time != kNoTime) times[i] = edges[i].time;
    }
    rows.push_back({.title = "time", .cells = std::move(times), .is_label = true});
    return rows;
  }

 private:
  bool has_all_columns_;
  bool has_weights_ = false;
  bool has_times_ = false;
};

}  // namespace

std::unique_ptr<Analysis> make_subgraph(Setup& setup) {
  setup.needs = {.shows_weights = true, .shows_times = true};
  return std::make_unique<Subgraph>(setup.history);
}

}  // namespace freshet
