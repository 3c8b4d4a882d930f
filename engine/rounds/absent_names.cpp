#include "engine/rounds/absent_names.hpp"

#include <set>

#include <fmt/format.h>

namespace freshet {

void AbsentNames::look_in(Store const& store) {
  Cover const cover = store.progress.cover_at(store.progress.finished());
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (seen_[i]) continue;
    Name const name = Name::of(names_[i]);
    auto const v = store.names.find(name, name.hash());
    seen_[i] = owner_of(name, store.options.ranks) != store.options.rank || (v && cover.has(*v));
  }
}

std::vector<std::string> AbsentNames::describe(Group& group, std::string const& label,
                                               bool drop_isolated) const {
  constexpr std::size_t kMostNamed = 100;
  if (names_.empty()) return {};
  char const* const when = drop_isolated ? " while it ran" : "";
  std::vector<std::size_t> absent;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (!seen_[i]) absent.push_back(i);
  }
  std::set<std::string_view> distinct;
  for (std::size_t const i : group.gather_at_root(std::move(absent))) distinct.insert(names_[i]);

  std::vector<std::string> notices;
  for (std::string_view const name : distinct) {
    if (notices.size() == kMostNamed) {
      notices.push_back(fmt::format("{}: {} more of its names were never a vertex{}", label,
                                    distinct.size() - kMostNamed, when));
      break;
    }
    notices.push_back(fmt::format("{}: '{}' was never a vertex{}; names must be spelled as in the input",
                                  label, name, when));
  }
  return notices;
}

}  // namespace freshet
