// A source or a target that is misspelt gives no rows and no alerts, and so must be told of.
#pragma once

#include <string>
#include <vector>

#include <freshet/group.hpp>

#include "partition/store.hpp"

namespace freshet {

// For ingest's thread.
class AbsentNames {
 public:
  // Those that an analysis's keys name.
  explicit AbsentNames(std::vector<std::string> names) : names_(std::move(names)), seen_(names_.size()) {}

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  // At each store, when it is about to be replaced or ingest has ended.
  void look_in(Store const& store);
  // Collective. On rank 0, notices about those that were never a vertex.
  std::vector<std::string> describe(Group& group, std::string const& label, bool drop_isolated) const;

 private:
  std::vector<std::string> names_;
  std::vector<bool> seen_;  // on this rank
};

}  // namespace freshet
