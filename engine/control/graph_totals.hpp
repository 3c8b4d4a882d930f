// How large the graph is and what the changes did, for those who ask during a run.
#pragma once

#include <mutex>
#include <optional>

#include "partition/writer.hpp"

namespace freshet {

// One rank's, or their sum.
struct GraphTotals {
  Counts counts;
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  // Of the vertices in memory. They are known only under a window, or if the isolated ones are dropped.
  std::uint64_t connected = 0;
  std::uint64_t isolated = 0;
  bool has_replaced_weight = false;
  std::uint64_t resident_bytes = 0;

  // Between two batches.
  static GraphTotals of(Writer const& writer) {
    auto const held = static_cast<std::uint64_t>(writer.cover().owned);
    Store const& store = writer.store();
    return {writer.counts(),
            store.options.drop_isolated ? writer.connected() : held,
            writer.edges(),
            writer.connected(),
            held - writer.connected(),
            writer.has_replaced_weight()};
  }
  GraphTotals operator+(GraphTotals const& other) const {
    return {counts + other.counts,
            vertices + other.vertices,
            edges + other.edges,
            connected + other.connected,
            isolated + other.isolated,
            has_replaced_weight || other.has_replaced_weight,
            resident_bytes + other.resident_bytes};
  }
};

// The latest sum, from ingest to any reader.
class LatestTotals {
 public:
  struct Entry {
    GraphTotals totals;
    Position position;
    std::uint64_t bad_lines;
    double lag;
    double clock = kNoClock;
    double last_line = 0;  // the time at which ingest last had one, good or bad
    bool waits = false;    // for an analysis that is a whole log behind
  };

  // Never waits. If someone is reading, the next offer will do.
  void offer(Entry const& entry) {
    if (std::unique_lock const lock(mutex_, std::try_to_lock); lock) latest_ = entry;
  }
  // Nothing until the stream starts.
  [[nodiscard]] std::optional<Entry> latest() const {
    std::lock_guard const lock(mutex_);
    return latest_;
  }

 private:
  mutable std::mutex mutex_;
  std::optional<Entry> latest_;
};

}  // namespace freshet
