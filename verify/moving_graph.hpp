// The graph of a history at one position after another.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include <freshet/history.hpp>

namespace freshet::verify {

class MovingGraph {
 public:
  struct Held {
    double weight;
    double latest;
    std::shared_ptr<std::set<double>> times;  // of its insertions in the window, as they are by now
  };
  using Row = std::unordered_map<Vertex, Held>;
  struct Change {
    Vertex source;
    Vertex target;
    std::optional<Held> before;
    std::optional<Held> after;
  };

  // It starts empty, before position 0.
  explicit MovingGraph(History const& history);

  // Returns the net changes, each edge once.
  std::vector<Change> const& advance(std::uint64_t position);
  [[nodiscard]] std::uint64_t position() const { return position_; }
  // The vertices that were made by that.
  [[nodiscard]] std::pair<Vertex, Vertex> born() const { return born_; }

  [[nodiscard]] History const& history() const { return history_; }
  [[nodiscard]] Vertex size() const { return static_cast<Vertex>(out_.size()); }  // at the history's end
  [[nodiscard]] bool has(Vertex v) const;
  [[nodiscard]] Row const& out(Vertex v) const { return out_[v]; }
  [[nodiscard]] Row const& in(Vertex v) const { return history_.directed() ? in_[v] : out_[v]; }
  [[nodiscard]] std::optional<Held> find(Vertex source, Vertex target) const;

 private:
  History const& history_;
  std::vector<Row> out_;
  std::vector<Row> in_;
  std::uint64_t position_ = 0;
  std::size_t applied_ = 0;  // transitions
  std::pair<Vertex, Vertex> born_;
  std::vector<Change> changes_;
};

}  // namespace freshet::verify
