// The vertices that a copy covers.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <freshet/array.hpp>

namespace freshet {

class Round;

// All of them, unless one of the first three is set.
struct Selection {
  std::optional<std::vector<std::string>> names;
  std::optional<std::string> around;
  std::optional<std::string> community;
  std::uint64_t hops = 1;
  // Collective. Marks the community's owned vertices. Whoever knows the communities sets it.
  std::function<void(Round&, PerVertex<bool>& picked)> pick_community;

  [[nodiscard]] bool is_whole() const { return !names && !around && !community; }
};

// Collective. Marks at least the owned ones.
PerVertex<bool> pick_vertices(Round& round, Selection const& selection);

}  // namespace freshet
