// The names by which the server may be asked.
//
// A web page can point a name of its own at this machine, and then read the answers as its own. Its requests
// still carry that name as their Host.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include <freshet/options.hpp>

namespace freshet {

class KnownHosts {
 public:
  explicit KnownHosts(RunOptions const& options);

  // For the value of a Host header. An address is known, and so is none at all, which no browser sends.
  [[nodiscard]] bool has(std::string_view host) const;

 private:
  std::set<std::string> names_;
};

}  // namespace freshet
