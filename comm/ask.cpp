#include "comm/ask.hpp"

#include "comm/name_mail.hpp"

namespace freshet {

std::vector<std::string> ask_names(Group& group, NameTable const& names, std::span<VertexId const> vertices) {
  Mail<Owned> questions(group.size());
  for (VertexId const v : vertices) questions.post(v.owner, v.index);
  group.exchange(questions);

  NameMail replies(group.size());
  for (Rank const from : group.ranks()) {
    for (Owned const v : questions.in[from]) replies.post(from, names.name(v));
  }
  replies.exchange(group);

  std::vector<std::string> spellings;
  spellings.reserve(vertices.size());
  PerRank<std::size_t> taken(group.size());
  for (VertexId const v : vertices) spellings.push_back(replies.name(v.owner, taken[v.owner]++).spelling());
  return spellings;
}

}  // namespace freshet
