#include <limits>

#include <freshet/halo.hpp>

#include "comm/name_mail.hpp"
#include "partition/store.hpp"

namespace freshet {

Halo::Halo(Group& group, Store const& store)
    : group_(group), store_(store), ghosts_(group.size()), mirrored_(group.size()), mail_(group.size()) {}

void Halo::grow(Cover cover) {
  if (group_.size() == 1) return;
  newest_link_.resize(cover.owned);

  Mail<Vertex> fresh(group_.size());
  NameMail names(group_.size());
  for (auto ordinal = static_cast<std::int32_t>(ghost_ids_.size()); ordinal < cover.ghosts; ++ordinal) {
    Name const name = store_.names.name(ghost(ordinal));
    Rank const owner = owner_of(name, group_.size());
    fresh.post(owner, ghost(ordinal));
    names.post(owner, name);
    ghosts_[owner].push_back(ghost(ordinal));
  }
  if (group_.exchange(fresh) == 0) return;
  names.exchange(group_);

  // The change that made a ghost reached its owner in the same batch, so every name is found.
  Mail<Owned> found(group_.size());
  for (Rank const from : group_.ranks()) {
    Epochs::Pin const pin(store_.epochs);
    for (std::size_t i = 0; i < names.count(from); ++i) {
      Name const name = names.name(from, i);
      Owned const v = store_.names.find(name, name.hash()).value().owned();
      if (links_.size() == std::numeric_limits<std::uint32_t>::max())
        throw Error("a rank has too many mirrors");
      links_.push_back({{from, fresh.in[from][i]}, newest_link_[v.index]});
      newest_link_[v.index] = static_cast<std::uint32_t>(links_.size() - 1);
      mirrored_[from].push_back(v);
      found.post(from, v);
    }
  }
  group_.exchange(found);

  ghost_ids_.resize(cover.ghosts);
  for (Rank const owner : group_.ranks()) {
    auto ghost = ghosts_[owner].end() - static_cast<std::ptrdiff_t>(found.in[owner].size());
    for (Owned const index : found.in[owner]) ghost_ids_[~ghost++->index] = {index, owner};
  }
}

}  // namespace freshet
