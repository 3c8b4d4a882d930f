#include "engine/http/hosts.hpp"

#include <array>

#include <arpa/inet.h>
#include <unistd.h>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

// In lower case, and without a port, brackets or a last dot.
std::string bare_host(std::string_view host) {
  host = host.starts_with('[') && host.find(']') != std::string_view::npos
             ? host.substr(1, host.find(']') - 1)
             : host.substr(0, host.rfind(':'));
  if (host.ends_with('.')) host.remove_suffix(1);
  return lower_case(host);
}

}  // namespace

KnownHosts::KnownHosts(RunOptions const& options) : names_{"", "localhost"} {
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  std::string const name = bare_host(machine.data());
  names_.insert({name, name.substr(0, name.find('.'))});
  if (options.http.find(':') != std::string::npos) names_.insert(bare_host(options.http));
  for (std::string const& given : options.http_hosts) names_.insert(bare_host(given));
}

bool KnownHosts::has(std::string_view host) const {
  std::string const name = bare_host(host);
  in6_addr address{};
  return names_.contains(name) || inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

}  // namespace freshet
