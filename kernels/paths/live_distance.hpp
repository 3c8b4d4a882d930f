// One-shot searches of the live graph, for questions asked during a run.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <freshet/group.hpp>

#include "partition/revision.hpp"

namespace freshet {

class Round;
struct Store;

// All methods are collective.
class LiveDistance {
 public:
  struct Answer {
    std::vector<VertexId> path;  // with both ends; empty if there is none
    // If they were asked for: the path's edges, as they were just after the search. One may have gone by
    // then.
    std::vector<std::optional<EdgeValues>> edges;
    bool has_weights;
    Position first;
    Position last;
  };
  struct Degrees {
    bool exists;
    std::uint64_t in;
    std::uint64_t out;
    Position first;
    Position last;
  };

  // A search fails once `cancelled` is true.
  LiveDistance(Store const& store, Group& group, std::atomic<bool> const& cancelled);
  ~LiveDistance();

  Answer shortest_path(std::string_view from, std::string_view to, bool wants_values = false);
  Degrees degrees(std::string_view name);

 private:
  void close();
  std::optional<VertexId> locate(std::string_view name);
  std::vector<VertexId> search(std::optional<Owned> source, VertexId target);
  std::vector<std::optional<EdgeValues>> edges_of(std::vector<VertexId> const& path);

  Store const& store_;
  std::unique_ptr<Round> round_;
};

}  // namespace freshet
