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

  std::vector<std::string> spellings;
  spellings.reserve(vertices.size());
  for (auto const [index, owner] : vertices) {
    std::size_t const at = std::ranges::lower_bound(asked[owner], index) - asked[owner].begin();
    spellings.push_back((owner == group.rank() ? names.name(index) : replies.name(owner, at)).spelling());
  }
  return spellings;
}

}  // namespace freshet
