// The names that a key or a test gives. A subnet, such as 10.0.0.0/8, stands for every address in it.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <freshet/name.hpp>

namespace freshet {

// An IPv4 address is held as the IPv6 address that maps it.
struct Address {
  std::uint64_t set = 0;  // under --names two-sets, a hash of what stands before it
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static std::optional<Address> of(Name name);
  auto operator<=>(Address const&) const = default;
};

struct Subnet {
  Address first;
  Address last;

  // Throws UsageError for one whose length is too great, if its address ends in 0.
  static std::optional<Subnet> in(std::string_view text);
  [[nodiscard]] bool contains(Address const& address) const { return first <= address && address <= last; }
};

class NameSet {
 public:
  NameSet() = default;
  // Throws as Subnet::in does.
  explicit NameSet(std::vector<std::string> const& names);

  [[nodiscard]] bool is_empty() const { return names_.empty(); }
  [[nodiscard]] bool has_subnets() const { return !subnets_.empty(); }
  [[nodiscard]] bool contains(Name name) const { return !is_empty() && has(name); }
  // The same for the same names, in any order.
  [[nodiscard]] std::uint64_t digest() const;
  template <class Visit>
  void for_each_name(Visit const& visit) const {
    for (auto const& [code, name] : names_) visit(name);
  }

 private:
  [[nodiscard]] bool has(Name name) const;

  std::unordered_multimap<std::uint64_t, std::string> names_;  // by their codes, each once
  std::vector<Subnet> subnets_;                                // in order, and none within another
};

}  // namespace freshet
