#include "engine/rounds/absent_names.hpp"

#include <set>

#include <fmt/format.h>

namespace freshet {

std::vector<std::string> describe_absent(Group& group, Store const& store, std::string const& label,
                                         std::vector<std::string> const& names) {
  constexpr std::size_t kMostNamed = 100;
  if (names.empty()) return {};
  Cover const cover = store.progress.cover_at(store.progress.finished());
  std::vector<std::size_t> absent;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Name const name = Name::of(names[i]);
    if (owner_of(name, group.size()) != group.rank()) continue;
    if (auto const v = store.names.find(name, name.hash()); !v || !cover.has(*v)) absent.push_back(i);
  }
  std::set<std::string_view> distinct;
  for (std::size_t const i : group.gather_at_root(std::move(absent))) distinct.insert(names[i]);

  std::vector<std::string> notices;
  for (std::string_view const name : distinct) {
    if (notices.size() == kMostNamed) {
      notices.push_back(
          fmt::format("{}: {} more of its names were never a vertex", label, distinct.size() - kMostNamed));
      break;
    }
    notices.push_back(
        fmt::format("{}: '{}' was never a vertex; names must be spelled as in the input", label, name));
  }
  return notices;
}

}  // namespace freshet
