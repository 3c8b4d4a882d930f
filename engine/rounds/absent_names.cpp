#include "engine/rounds/absent_names.hpp"

#include <set>

#include <fmt/format.h>

#include "partition/name_set.hpp"

namespace freshet {

void AbsentNames::look_in(Store const& store) {
  Cover const cover = store.progress.cover_at(store.progress.finished());
  std::optional<std::vector<Address>> addresses;  // of the owned vertices, in order
  auto const has_one_in = [&](Subnet const& subnet) {
    if (!addresses) {
      addresses.emplace();
      for (Owned const v : cover.all_owned()) {
        if (auto const address = Address::of(store.names.name(v))) addresses->push_back(*address);
      }
      std::ranges::sort(*addresses);
    }
    auto const first = std::ranges::lower_bound(*addresses, subnet.first);
    return first != addresses->end() && subnet.contains(*first);
  };
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (seen_[i]) continue;
    Name const name = Name::of(names_[i]);
    auto const v = store.names.find(name, name.hash());
    auto const subnet = Subnet::in(names_[i]);
    seen_[i] = (v && cover.has(*v)) || (subnet && has_one_in(*subnet));
  }
}

std::vector<std::string> AbsentNames::describe(Group& group, std::string const& label,
                                               bool drop_isolated) const {
  constexpr std::size_t kMostNamed = 100;
  if (names_.empty()) return {};
  char const* const when = drop_isolated ? " while it ran" : "";
  std::vector<std::size_t> here;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (seen_[i]) here.push_back(i);
  }
  std::set<std::string_view> distinct;
  if (group.is_root()) distinct.insert(names_.begin(), names_.end());
  for (std::size_t const i : group.gather_at_root(std::move(here))) distinct.erase(names_[i]);

  std::vector<std::string> notices;
  for (std::string_view const name : distinct) {
    if (notices.size() == kMostNamed) {
      notices.push_back(fmt::format("{}: {} more of its names were never a vertex{}", label,
                                    distinct.size() - kMostNamed, when));
      break;
    }
    notices.push_back(
        Subnet::in(name) ? fmt::format("{}: no vertex was ever in {}{}", label, name, when)
                         : fmt::format("{}: '{}' was never a vertex{}; names must be spelled as in the input",
                                       label, name, when));
  }
  return notices;
}

}  // namespace freshet
