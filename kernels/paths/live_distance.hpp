// One-shot searches of the live graph, for questions asked during a run.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string_view>

#include <freshet/group.hpp>

namespace freshet {

class Round;
struct Store;

// All methods are collective.
class LiveDistance {
 public:
  struct Answer {
    std::optional<std::uint64_t> distance;  // in hops; nothing if there is no path
    Position first;
    Position last;
  };

  // A search fails once `cancelled` is true.
  LiveDistance(Store const& store, Group& group, std::atomic<bool> const& cancelled);
  ~LiveDistance();

  Answer distance(std::string_view from, std::string_view to);

 private:
  std::optional<VertexId> locate(std::string_view name);
  std::optional<std::uint64_t> search(std::optional<Owned> source, VertexId target);

  Store const& store_;
  std::unique_ptr<Round> round_;
};

}  // namespace freshet
