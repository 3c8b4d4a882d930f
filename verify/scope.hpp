// Which vertices a result is about, and what its witness says of the edges between them.
#pragma once

#include <vector>

#include <freshet/verify.hpp>

namespace freshet::verify {

// Vertices by their numbers in the history.
struct Scope {
  std::vector<bool> must;
  std::vector<bool> may;
  bool chosen_by_edges = false;  // by around= or community=, so not only new vertices are in doubt
  bool is_whole = true;
};

Scope scope_of(Claim const& claim, History const& history, Allowed const& allowed);

// Refuses a copy_vertices or copy_edges that no copy of the scope can have.
void check_copy_size(Claim const& claim, Scope const& scope, Allowed const& allowed);

// Keeps the given vertices, numbered in that order, and the edges between them. Returns the new numbers.
std::vector<Vertex> induce(Allowed& allowed, std::vector<Vertex> const& vertices);

// Refuses a list of edges that is not one of the allowed graphs. `subject` names the list in the reason.
void require_allowed(std::vector<Edge> const& edges, bool weighted, Allowed const& allowed,
                     std::string_view subject);

}  // namespace freshet::verify
