// The vertices that a key names, as NAME, SUBNET or @FILE.
#pragma once

#include <freshet/round.hpp>

#include "partition/name_set.hpp"

namespace freshet {

// No method is collective.
class NamedVertices {
 public:
  explicit NamedVertices(std::vector<std::string> const& names) : names_(names) {}

  // Returns the names that a key's value gives, and adds them to the setup. `role` is a word such as
  // "target", for the message that a file has none. Without one it may.
  static std::vector<std::string> read(Setup& setup, std::string const& value, std::string const& role = {}) {
    std::vector<std::string> names =
        value.starts_with('@') ? setup.read_names(value.substr(1)) : std::vector{setup.spell(value)};
    if (names.empty() && !role.empty()) setup.keys.refuse(value.substr(1) + " names no " + role);
    setup.named.insert(setup.named.end(), names.begin(), names.end());
    return names;
  }

  // Those that the round includes on this rank, in order.
  [[nodiscard]] std::vector<Owned> find(Round const& round) const {
    std::vector<Owned> found;
    if (names_.has_subnets()) {
      for (Owned const v : round.owned()) {
        if (round.includes(v) && contains(round, v)) found.push_back(v);
      }
      return found;
    }
    names_.for_each_name([&](std::string const& name) {
      if (auto const v = round.find_owned(name)) found.push_back(*v);
    });
    std::ranges::sort(found);
    return found;
  }
  [[nodiscard]] bool contains(Round const& round, Owned v) const { return names_.contains(round.name(v)); }

 private:
  NameSet names_;
};

}  // namespace freshet
