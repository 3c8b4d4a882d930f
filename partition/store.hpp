// One rank's part of the graph: what its writer and its readers share.
#pragma once

#include <atomic>
#include <optional>

#include "partition/change_log.hpp"
#include "partition/epochs.hpp"
#include "partition/name_table.hpp"
#include "partition/progress.hpp"
#include "partition/row_table.hpp"

namespace freshet {

struct StoreOptions {
  bool directed = false;
  Rank rank = kRoot;
  int ranks = 1;
  int trackers = 0;             // without one there is no log
  std::uint64_t log_limit = 0;  // in changes, each of which may have both halves here
};

// Readers hold it as const. Only a Writer changes it.
struct Store {
  explicit Store(StoreOptions const& given) : options(given) {
    if (options.trackers > 0) log.emplace(2 * options.log_limit, options.trackers);
  }

  [[nodiscard]] RowTable const& rows(Side side) const {
    return options.directed && side == Side::in ? in_rows : out_rows;
  }

  StoreOptions const options;
  Epochs epochs;
  NameTable names{epochs};
  RowTable out_rows{epochs};
  RowTable in_rows{epochs};  // stays empty in an undirected graph
  std::optional<ChangeLog> log;
  Progress progress;
  std::atomic<bool> weighted = false;  // some change that reached this rank carried a weight
};

}  // namespace freshet
