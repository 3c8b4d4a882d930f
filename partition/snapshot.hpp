// The edges of one position, with their weights and times, for a save that goes through the rows in order
// while ingest goes on.
//
// It reads as a tracker does, through ExactRows, but from a log of its own. The writer puts there only the
// changes to primary halves in rows that have not been read yet.
#pragma once

#include <atomic>
#include <memory>

#include "partition/readers/exact_rows.hpp"

namespace freshet {

class Snapshot {
 public:
  // The writer makes it between two batches, when the store has so many primary halves.
  Snapshot(std::shared_ptr<Store const> store, std::uint64_t edges);

  // ---- For the reader.

  [[nodiscard]] Store const& store() const { return *store_; }
  [[nodiscard]] OwnedRange owned() const { return cover_.all_owned(); }
  // The edges whose primary half is at `v`, which is past all vertices read before. Valid until the next
  // call.
  ValuedRow read(Owned v);
  // The insertions of one of those edges, if the store lists them.
  [[nodiscard]] Insertions insertions(Owned v, Vertex target) const {
    return repeats_ ? repeats_->saved({store_->names.name(v), store_->names.name(target), Side::out})
                    : Insertions();
  }
  // Tells the writer that nothing more will be read, so that it stops logging.
  void close() { rows_read_.store(cover_.owned, std::memory_order_release); }

  // ---- For the writer.

  // Logs what a primary half holds. Call it before the half changes.
  void note(RowTable::Cursor const& cursor, Vertex neighbour, int lane) {
    if (cursor.v.index < unread_from_ || cursor.v.index >= cover_.owned || !cover_.has(neighbour)) return;
    log_.append(Revision{.half = {cursor.v, neighbour, Side::out, true, !cursor.present()},
                         .before = cursor.present() ? cursor.values() : EdgeValues{}},
                lane);
  }
  // Whether the log has reached its bound, so that the writer must wait for the reader. Ask at least every
  // kChangesUnchecked changes for each lane.
  [[nodiscard]] bool is_full();
  static constexpr std::uint64_t kChangesUnchecked = 4096;

 private:
  std::shared_ptr<Store const> store_;
  std::shared_ptr<Repeats const> repeats_ = store_->repeats;
  Cover cover_;
  std::uint64_t most_noted_;
  ChangeLog log_;
  std::int32_t unread_from_ = 0;  // rows_read_, as the writer last saw it
  alignas(kCacheLine) std::atomic<std::int32_t> rows_read_ = 0;
  std::optional<ChangeLog::Reader> reader_;
  LiveRows live_{*store_};
  std::optional<ExactRows> rows_;
};

}  // namespace freshet
