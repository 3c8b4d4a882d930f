// One-shot searches of the live graph, for questions asked during a run.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <freshet/group.hpp>

namespace freshet {

class Round;
struct Store;

// All methods are collective.
class LiveDistance {
 public:
  struct Answer {
    std::vector<VertexId> path;  // with both ends; empty if there is none
    Position first;
    Position last;
  };

  // A search fails once `cancelled` is true.
  LiveDistance(Store const& store, Group& group, std::atomic<bool> const& cancelled);
  ~LiveDistance();

  Answer shortest_path(std::string_view from, std::string_view to);

 private:
  std::optional<VertexId> locate(std::string_view name);
  std::vector<VertexId> search(std::optional<Owned> source, VertexId target);

  Store const& store_;
  std::unique_ptr<Round> round_;
};

}  // namespace freshet
