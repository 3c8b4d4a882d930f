// A run's analyses by their labels, for any thread.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/rounds/latest_result.hpp"

namespace freshet {

class Directory {
 public:
  struct Entry {
    std::string label;
    std::uint64_t serial = 0;  // from 1, the same on every rank, and never used again
    std::shared_ptr<LatestResult> latest;
  };

  void add(std::string const& label, std::shared_ptr<LatestResult> latest) {
    std::lock_guard const lock(mutex_);
    entries_.push_back({label, ++added_, std::move(latest)});
  }
  void remove(std::string const& label) {
    std::lock_guard const lock(mutex_);
    std::erase_if(entries_, [&](Entry const& entry) { return entry.label == label; });
  }

  // An empty entry if there is none.
  [[nodiscard]] Entry find(std::string const& label) const {
    std::lock_guard const lock(mutex_);
    auto const found = std::ranges::find(entries_, label, &Entry::label);
    return found == entries_.end() ? Entry{} : *found;
  }
  [[nodiscard]] std::vector<std::string> labels() const {
    std::lock_guard const lock(mutex_);
    std::vector<std::string> labels(entries_.size());
    std::ranges::transform(entries_, labels.begin(), &Entry::label);
    return labels;
  }
  // What to tell someone who asks for one that is not there.
  [[nodiscard]] std::string describe_unknown(std::string const& label) const {
    return fmt::format("no analysis is called '{}'; this run has [{}]", label, fmt::join(labels(), ", "));
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::uint64_t added_ = 0;
};

}  // namespace freshet
