// Asks the owners of vertices, which need not be ghosts here, for something about them.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "comm/group.hpp"
#include "partition/name_table.hpp"

namespace freshet {

// Collective. Returns `answer(owned)`, from each vertex's owner, in the order asked.
template <class Answer>
auto ask_owners(Group& group, std::span<VertexId const> vertices, Answer const& answer) {
  using Reply = decltype(answer(Owned{}));
  Mail<Owned> questions(group.size());
  for (VertexId const v : vertices) questions.post(v.owner, v.index);
  group.exchange(questions);

  Mail<Reply> replies(group.size());
  for (Rank const from : group.ranks()) {
    for (Owned const v : questions.in[from]) replies.post(from, answer(v));
  }
  group.exchange(replies);

  std::vector<Reply> ordered;
  ordered.reserve(vertices.size());
  PerRank<std::size_t> taken(group.size());
  for (VertexId const v : vertices) ordered.push_back(replies.in[v.owner][taken[v.owner]++]);
  return ordered;
}

// Collective. The vertices' names as users wrote them.
std::vector<std::string> ask_names(Group& group, NameTable const& names, std::span<VertexId const> vertices);

}  // namespace freshet
