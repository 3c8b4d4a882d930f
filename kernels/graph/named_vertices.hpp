// The vertices that a key names, as NAME or @FILE.
#pragma once

#include <set>
#include <unordered_set>

#include <freshet/round.hpp>

namespace freshet {

// No method is collective.
class NamedVertices {
 public:
  explicit NamedVertices(std::vector<std::string> const& names) : names_(names.begin(), names.end()) {
    for (std::string const& name : names_) codes_.insert(Name::of(name).code);
  }

  // Returns the names that a key's value gives, and notes them in the setup. `role` is a word such as
  // "target", for the message that a file has none.
  static std::vector<std::string> read(Setup& setup, std::string const& value, std::string const& role) {
    setup.named =
        value.starts_with('@') ? setup.read_names(value.substr(1)) : std::vector{setup.spell(value)};
    if (setup.named.empty()) setup.keys.refuse(value.substr(1) + " names no " + role);
    return setup.named;
  }

  // Those that the round includes on this rank.
  [[nodiscard]] std::vector<Owned> find(Round const& round) const {
    std::vector<Owned> found;
    for (std::string const& name : names_) {
      if (auto const v = round.find_owned(name)) found.push_back(*v);
    }
    return found;
  }
  [[nodiscard]] bool contains(Round const& round, Owned v) const {
    return codes_.contains(round.name(v).code) && names_.contains(round.name(v).spelling());
  }

 private:
  std::set<std::string> names_;
  std::unordered_set<std::uint64_t> codes_;
};

}  // namespace freshet
