#include "partition/name_set.hpp"

#include <algorithm>
#include <array>

#include <arpa/inet.h>
#include <endian.h>
#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

namespace freshet {
namespace {

constexpr std::uint64_t kMapped = std::uint64_t{0xffff} << 32;

std::optional<Address> plain_address(std::string_view text) {
  text = text.substr(0, text.find('%'));  // its zone
  if (text.empty() || text.find_first_not_of("0123456789abcdefABCDEF:.") != std::string_view::npos)
    return std::nullopt;
  std::string whole = (text.find(':') == std::string_view::npos ? "::ffff:" : "") + std::string(text);
  if (text.find_first_of(":.") == std::string_view::npos) return std::nullopt;
  // Some traces pad an octet with zeros.
  for (std::size_t at = whole.rfind(':') + 1; text.find('.') != std::string::npos && at + 1 < whole.size();) {
    bool const is_padding =
        whole[at] == '0' && (whole[at - 1] == '.' || whole[at - 1] == ':') && whole[at + 1] != '.';
    is_padding ? void(whole.erase(at, 1)) : void(++at);
  }
  std::array<std::uint64_t, 2> words{};
  if (inet_pton(AF_INET6, whole.c_str(), words.data()) != 1) return std::nullopt;
  return Address{0, be64toh(words[0]), be64toh(words[1])};
}

// Takes the set off the text, if it has one.
std::optional<Address> address_in(std::string_view& text) {
  std::optional<Address> address = plain_address(text);
  std::size_t const colon = text.find(':');
  if (address || colon == std::string_view::npos) return address;
  std::uint64_t const set = Name::of(text.substr(0, colon + 1)).code;
  text.remove_prefix(colon + 1);
  if ((address = plain_address(text))) address->set = set;
  return address;
}

std::uint64_t lowest_bits(std::uint64_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

}  // namespace

std::optional<Address> Address::of(Name name) {
  if (name.is_text()) return address_in(name.text);
  if (name.code < kAddressTag) return std::nullopt;
  return Address{0, 0, kMapped | (name.code - kAddressTag)};
}

std::optional<Subnet> Subnet::in(std::string_view text) {
  std::size_t const slash = text.rfind('/');
  if (slash == std::string_view::npos) return std::nullopt;
  std::string_view base = text.substr(0, slash);
  std::optional<Address> const address = address_in(base);
  std::optional<std::uint64_t> const length = parse_count(text.substr(slash + 1));
  if (!address || !length) return std::nullopt;
  std::uint64_t const most = base.find(':') == std::string_view::npos ? 32 : 128;
  if (*length > most && address->low % 256 != 0) return std::nullopt;  // a host and its port
  if (*length > most) throw UsageError(fmt::format("the subnet {} has no length from 0 to {}", text, most));
  std::uint64_t const low = lowest_bits(most - *length);
  std::uint64_t const high = lowest_bits(std::max<std::uint64_t>(most - *length, 64) - 64);
  return Subnet{{address->set, address->high & ~high, address->low & ~low},
                {address->set, address->high | high, address->low | low}};
}

NameSet::NameSet(std::vector<std::string> const& names) {
  std::vector<Subnet> subnets;
  for (std::string const& name : names) {
    if (!contains(Name::of(name))) names_.emplace(Name::of(name).code, name);
    if (auto const subnet = Subnet::in(name)) subnets.push_back(*subnet);
  }
  std::ranges::sort(subnets, {}, &Subnet::first);
  for (Subnet const& next : subnets) {
    if (subnets_.empty() || subnets_.back().last < next.first) subnets_.push_back(next);
    subnets_.back().last = std::max(subnets_.back().last, next.last);
  }
}

std::uint64_t NameSet::digest() const {
  std::uint64_t sum = 0;
  for (auto const& [code, name] : names_) sum += mix(code + 1);
  return sum;
}

bool NameSet::has(Name name) const {
  for (auto [same, end] = names_.equal_range(name.code); same != end; ++same) {
    if (!name.is_text() || same->second == name.text) return true;
  }
  std::optional<Address> const address = has_subnets() ? Address::of(name) : std::nullopt;
  if (!address) return false;
  auto const subnet = std::ranges::lower_bound(subnets_, *address, {}, &Subnet::last);
  return subnet != subnets_.end() && subnet->contains(*address);
}

}  // namespace freshet
