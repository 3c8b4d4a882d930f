#include "kernels/communities/forest.hpp"

#include "base/runs.hpp"

namespace freshet::communities {

Forest::Forest(Partition& partition, PerVertex<VertexId> const& leaders)
    : partition_(partition), round_(partition.round()), rule_(partition) {
  auto const leads = [&](Owned v) { return leaders[v] == round_.id(v); };
  mender_.search(round_,
                 Executor(round_.team()).select("communities::roots", owned_in(round_.cover()), leads));
}

bool Forest::mend(std::span<Owned const> moved) {
  rule_.splits = false;
  mender_.begin(round_);
  mender_.take_changes(round_, round_.changes());
  for (Owned const v : moved) mender_.uproot(round_, v);
  if (!mender_.mend(round_)) return false;
  std::vector<Owned> apart;
  std::ranges::copy_if(mender_.moved(), std::back_inserter(apart),
                       [&](Owned v) { return !mender_.label(v).has_path(); });
  sort_unique(apart);
  return !round_.group().any(!apart.empty()) || split_off(apart);
}

// Each of them becomes a root, and then they change trees until each piece has one.
bool Forest::split_off(std::span<Owned const> apart) {
  rule_.splits = true;
  mender_.look_again(apart);
  if (!mender_.mend(round_)) return false;
  IdMap<Community> created;
  std::vector<VertexId> roots;
  for (Owned const v : apart) {
    if (rule_.costs[v] == round_.id(v)) created.add(round_.id(v), partition_.create());
    roots.push_back(rule_.costs[v]);
  }
  auto const homes = ask_owners(round_.group(), roots, [&](Owned root) {
    return partition_.id(created.find(round_.id(root)).value());
  });
  std::vector<Move> moves;
  for (std::size_t i = 0; i < apart.size(); ++i) moves.push_back({apart[i], partition_.find(homes[i])});
  partition_.apply(moves);
  return true;
}

}  // namespace freshet::communities
