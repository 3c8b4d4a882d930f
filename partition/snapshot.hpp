// The edges of one position, with their weights and times, for one reader who goes through the rows in order
// while ingest goes on.
//
// It is read as a tracker reads: a scan of the live row, and then a log that takes back what came later. This
// log is its own. It holds primary halves only, and none of the rows that have been read.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "partition/repeats.hpp"
#include "partition/store.hpp"

namespace freshet {

class Snapshot {
 public:
  struct Edge {
    Vertex target;
    EdgeValues values;
  };

  // The writer makes it between two batches, when the store has so many primary halves.
  Snapshot(std::shared_ptr<Store const> store, std::uint64_t edges);

  // ---- For the reader.

  [[nodiscard]] Store const& store() const { return *store_; }
  [[nodiscard]] OwnedRange owned() const { return cover_.all_owned(); }
  // The edges whose primary half is at `v`, which is past all vertices read before. Valid until the next
  // call.
  std::vector<Edge> const& read(Owned v);
  // Those of one of them.
  [[nodiscard]] Insertions insertions(Owned v, Vertex target) const {
    return repeats_ ? repeats_->saved({store_->names.name(v), store_->names.name(target), Side::out})
                    : Insertions();
  }
  // Reads no more.
  void close() { rows_read_.store(cover_.owned, std::memory_order_release); }

  // ---- For the writer.

  // Before a primary half changes.
  void note(RowTable::Cursor const& cursor, Vertex neighbour, int lane) {
    if (cursor.v.index < unread_from_ || cursor.v.index >= cover_.owned || !cover_.has(neighbour)) return;
    log_.append(Revision{.half = {cursor.v, neighbour, Side::out, true, !cursor.present()},
                         .before = cursor.present() ? cursor.values() : EdgeValues{}},
                lane);
  }
  // Call it at least every kChangesUnchecked changes for each lane, and apply none while it says so.
  [[nodiscard]] bool is_full();
  static constexpr std::uint64_t kChangesUnchecked = 4096;

 private:
  void take_back(Owned v);

  std::shared_ptr<Store const> store_;
  std::shared_ptr<Repeats const> repeats_ = store_->repeats;
  Cover cover_;
  std::uint64_t most_noted_;
  ChangeLog log_;
  std::int32_t unread_from_ = 0;  // rows_read_, as the writer last saw it
  alignas(kCacheLine) std::atomic<std::int32_t> rows_read_ = 0;
  std::optional<ChangeLog::Reader> reader_;
  std::vector<Edge> edges_;
  std::vector<Revision> later_;
  StableArray<bool> is_logged_;  // from the lowest ghost on; all false between reads
};

}  // namespace freshet
