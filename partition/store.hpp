// One rank's part of the graph: what its writer and its readers share.
#pragma once

#include <algorithm>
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
  int trackers = 0;             // the log's readers from the start; without one there is no log
  std::uint64_t log_limit = 0;  // in changes, each of which may have both halves here
  bool drop_isolated = false;
};

// Readers hold it as const. Only a Writer changes it.
struct Store {
  explicit Store(StoreOptions const& given, std::uint64_t given_generation = 0)
      : options(given), generation(given_generation) {}

  [[nodiscard]] RowTable const& rows(Side side) const {
    return options.directed && side == Side::in ? in_rows : out_rows;
  }

  // A moment ago.
  [[nodiscard]] bool has_edge_at(Owned v) const {
    return out_rows.degree_hint(v) > 0 || (options.directed && in_rows.degree_hint(v) > 0);
  }

  // ---- For the writer.

  RowTable& rows(Side side) { return options.directed && side == Side::in ? in_rows : out_rows; }
  // Gives every owned name its rows.
  void reserve_rows() {
    // Row 0 is there even in an empty store, since halves that name no row prefetch it.
    std::int32_t const owned = std::max(1, names.size().owned);
    out_rows.reserve(owned);
    if (options.directed) in_rows.reserve(owned);
    if (log) log->reserve(owned);
  }
  ChangeLog& start_log() {
    if (!log) log.emplace(2 * options.log_limit);
    reserve_rows();
    return *log;
  }

  StoreOptions const options;
  std::uint64_t const generation;  // how often the rank's vertices have been renumbered
  Epochs epochs;
  NameTable names{epochs};
  RowTable out_rows{epochs};
  RowTable in_rows{epochs};  // stays empty in an undirected graph
  std::optional<ChangeLog> log;
  Progress progress;
  std::atomic<bool> weighted = false;  // some change that reached this rank carried a weight
};

}  // namespace freshet
