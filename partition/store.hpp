// One rank's part of the graph: what its writer and its readers share.
//
// writer.hpp changes it, and the classes in readers/ read it at the same time, without a lock.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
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
  Lanes lanes{};
};

class GhostDirectory;
class Repeats;

// Readers hold it as const. Only a Writer changes it.
struct Store {
  explicit Store(StoreOptions const& given, std::uint64_t given_generation = 0)
      : options(given), generation(given_generation) {}

  [[nodiscard]] RowTable const& rows(Side side) const {
    return options.directed && side == Side::in ? in_rows : out_rows;
  }

  // Whether that was so a moment ago. It is exact only while no batch is being applied.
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
    if (revisions) revisions->reserve(owned);
  }
  // A tracker reads the log of revisions if Needs::revisions() says so, and otherwise the plain one.
  std::optional<ChangeLog>& log_for(bool with_revisions) { return with_revisions ? revisions : log; }
  ChangeLog& start_log(bool with_revisions) {
    std::optional<ChangeLog>& wanted = log_for(with_revisions);
    if (!wanted)
      wanted.emplace(2 * options.log_limit,
                     with_revisions ? ChangeLog::Holds::revisions : ChangeLog::Holds::halves,
                     options.lanes.count);
    reserve_rows();
    return *wanted;
  }

  StoreOptions const options;
  std::uint64_t const generation;  // how often the rank's vertices have been renumbered
  Epochs epochs;
  NameTable names{epochs};
  RowTable out_rows{epochs, options.lanes};
  RowTable in_rows{epochs, options.lanes};  // stays empty in an undirected graph
  std::optional<ChangeLog> log;             // of the halves that came and went, while some tracker reads it
  std::optional<ChangeLog> revisions;       // for the trackers that need more than which halves came and went
  std::shared_ptr<Repeats> repeats;         // if a weight or a reader depends on each insertion
  Progress progress;
  Instant origin;                      // where this store took the place of the one before
  std::atomic<bool> weighted = false;  // some change that reached this rank carried a weight, or may add one
  std::atomic<bool> is_replaced = false;  // the next generation has taken over, and changes `repeats`

  // The readers make and share this, and the writer knows nothing of it; see GhostDirectory::of.
  mutable std::shared_ptr<GhostDirectory> ghost_directory;
  mutable std::once_flag has_ghost_directory;
};

}  // namespace freshet
