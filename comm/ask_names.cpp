#include "comm/ask_names.hpp"

#include "base/runs.hpp"
#include "comm/name_mail.hpp"

namespace freshet {

std::vector<std::string> ask_names(Group& group, NameTable const& names, std::span<VertexId const> vertices) {
  // Each name is asked for once, or the rows of a giant component would all ask the owner of its label.
  PerRank<std::vector<Owned>> asked(group.size());
  for (VertexId const v : vertices) {
    if (v.owner != group.rank()) asked[v.owner].push_back(v.index);
  }
  for (std::vector<Owned>& some : asked) sort_unique(some);
  Mail<Owned> questions(group.size());
  questions.out = asked;
  group.exchange(questions);

  NameMail replies(group.size());
  for (Rank const from : group.ranks()) {
    for (Owned const v : questions.in[from]) replies.post(from, names.name(v));
  }
  replies.exchange(group);

  // In a loop of their own, whose cache misses overlap.
  std::vector<Name> found(vertices.size());
  std::ranges::transform(vertices, found.begin(), [&](VertexId v) {
    if (v.owner == group.rank()) return names.name(v.index);
    return replies.name(v.owner, std::ranges::lower_bound(asked[v.owner], v.index) - asked[v.owner].begin());
  });
  std::vector<std::string> spellings(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) found[i].append_to(spellings[i]);
  return spellings;
}

}  // namespace freshet
