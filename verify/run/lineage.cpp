#include "verify/run/lineage.hpp"

#include <map>

#include <fmt/ranges.h>

#include "verify/reading.hpp"

namespace freshet::verify {

Verdict Lineage::follow(std::uint64_t round, Claim const& claim) try {
  using Id = std::int64_t;
  bool const is_next = std::exchange(round_, round) == round - 1;
  std::unordered_map<std::string, Id> const before = std::exchange(ids_, {});
  std::map<Id, std::size_t> old_sizes;
  std::map<Id, std::size_t> sizes;
  std::map<std::pair<Id, Id>, std::size_t> shared;
  for (auto const& [vertex, id] : before) ++old_sizes[id];
  for (auto const& row : claim.rows.cells) {
    Id const id = ids_[row[0]] = static_cast<Id>(finite_number(row[2]));
    ++sizes[id];
    if (auto const old = before.find(row[0]); old != before.end()) ++shared[{old->second, id}];
  }
  std::set<Id> fresh;
  for (auto const& [id, size] : sizes) {
    if (used_.insert(id).second) fresh.insert(id);
  }
  if (!is_next) return {};

  std::map<Id, std::vector<Id>> joined;
  std::map<Id, std::size_t> children;
  for (auto const& [ids, count] : shared) {
    auto const [old, now] = ids;
    if (2 * count > old_sizes[old]) joined[now].push_back(old);
    if (2 * count > sizes[now]) ++children[old];
    if (2 * count <= std::max(old_sizes[old], sizes[now])) continue;
    if (old != now) refuse("the community with the id {} should have kept the id {}", now, old);
    fresh.insert(now);
  }
  for (auto const& [id, size] : sizes) {
    if (!fresh.contains(id)) refuse("the id {} has been that of another community", id);
  }
  std::map<std::string, std::set<Id>> truth{{"merged", {}}, {"split", {}}};
  for (auto const& [now, olds] : joined) {
    if (olds.size() > 1) truth["merged"].insert(olds.begin(), olds.end());
  }
  for (auto const& [old, count] : children) {
    if (count > 1) truth["split"].insert(old);
  }
  for (auto const& [key, ids] : truth) {
    auto const* const stated = find_fact<std::vector<Id>>(claim, key);
    if (stated != nullptr ? !std::ranges::equal(*stated, ids) : !ids.empty())
      refuse("{} should be [{}]", key, fmt::join(ids, ", "));
  }
  return {};
} catch (Settled const& settled) {
  return settled.verdict;
}

}  // namespace freshet::verify
