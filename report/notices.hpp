// The notices that a page shows.
#pragma once

#include <cstdint>
#include <deque>
#include <string>

namespace freshet::report {

struct Notices {
  static constexpr std::size_t kMostKept = 20;

  void add(std::string message) {
    ++count;
    latest.push_back(std::move(message));
    if (latest.size() > kMostKept) latest.pop_front();
  }

  std::deque<std::string> latest;
  std::uint64_t count = 0;
};

}  // namespace freshet::report
