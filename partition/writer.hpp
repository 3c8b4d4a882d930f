// The one thread that changes a rank's store.
//
// Changes are staged a block at a time, which turns names into indices, and then applied a batch at a
// time. Both steps prefetch far ahead, also across the ends of batches, so small batches stay cheap.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <freshet/types.hpp>

#include "partition/change.hpp"
#include "partition/renumbering.hpp"
#include "partition/snapshot.hpp"

namespace freshet {

class Generations;

class Writer {
 public:
  // With a window, edges expire that long after their time.
  explicit Writer(Store& store, std::optional<double> window = {});

  // Before anything is loaded. A window needs the latest times anyway.
  void keep(KeptTimes times) { kept_ = std::max(kept_, times); }
  [[nodiscard]] KeptTimes kept() const { return kept_; }

  // Adds to the starting graph, before any reader starts.
  void load(ChangeBlock const& block);
  // Ends the starting graph, which stands at `position` after changes that did `counts`.
  void finish_loading(Position position = {}, double clock = kNoClock, Counts const& counts = {});

  // Queues changes that each have an end on this rank. A change's position is `base` + its index + 1.
  // Stage blocks in stream order, and more only once all that was staged before them is applied.
  void stage(ChangeBlock const& block, Position base);

  // While it needs them: the positions among the staged changes of all ranks at which the clock rose, in
  // order.
  [[nodiscard]] bool needs_rises() const { return followed_.positions; }
  void stage_rises(std::vector<Instant> rises);

  // A batch is begun, then applied in one or more steps, then finished with the clock at its end.
  void begin(Position end);
  void apply_until(Position position);
  void finish(double clock = kNoClock);
  // Applies the next staged half alone, for those who want to look in between. False if there is none.
  bool apply_one_half();

  // ---- Between two batches.

  // The log keeps what follows for the reader of that number. The first starts it.
  void admit_reader(int reader, Needs needs = {});
  // Once the last reader of that log has gone.
  void end_log(bool with_revisions);
  // Keeps a snapshot of the current store exact, until it is called with null.
  void serve(Snapshot* snapshot);
  // Before any reader starts. Unsets the clock, and the edges with a later time expire.
  void expire_after(double horizon);

  // Starts the next store or goes on with it; see Renumbering::advance.
  bool renumber(std::int64_t halves);
  // Once that has returned true on every rank, at one position: goes on in the new store. Returns all that
  // it has no more use for, which takes a while to free.
  std::shared_ptr<void> move_on(Generations& generations);

  [[nodiscard]] Store const& store() const { return *store_; }
  [[nodiscard]] Cover cover() const { return cover_; }
  // The owned vertices that have an edge. They are counted only under a window, or if the others are dropped.
  [[nodiscard]] std::uint64_t connected() const { return connected_; }
  // Whether an insertion has given an edge that was there another weight in place of its own.
  [[nodiscard]] bool has_replaced_weight() const { return has_replaced_weight_; }
  [[nodiscard]] Counts const& counts() const { return counts_; }
  [[nodiscard]] std::uint64_t edges() const { return edges_; }  // whose primary half is here

 private:
  enum class Kind : std::uint8_t { insert, remove, remove_unknown, loop, vertex, tick };
  struct Half {
    Owned row;
    Vertex neighbour;
    std::uint32_t offset;  // of its position from base_
    Kind kind;
    Side side;
    bool primary;
  };
  struct Hashes {
    std::uint64_t source;
    std::uint64_t target;
  };
  struct Detail {
    double weight = 1;
    double time = kNoTime;
    double clock = kNoClock;
  };

  RowTable& rows(Side side) { return side == Side::out ? store_->out_rows : store_->in_rows; }
  template <bool WithTexts>
  void stage_changes(ChangeBlock const& block, std::uint32_t offset, bool detailed);
  void stage_change(Op op, Name source, Name target, Hashes hashes, std::uint32_t offset);
  void apply_halves(std::size_t end);
  template <bool Detailed>
  [[gnu::always_inline]] inline void apply(std::size_t at);
  void insert(Half const& half, Detail const& detail);
  double repeated_weight(RowTable::Cursor const& cursor, Half const& half, Detail const& detail);
  void remove(RowTable::Cursor const& cursor, Side side);
  void tell_copies(RowTable::Cursor const& cursor, Slot half, Side side);
  void revise(RowTable::Cursor const& cursor, Slot half, Side side, std::optional<EdgeValues> const& after);
  void log_births(std::int32_t owned);
  void come_to(Position position);
  void pass_rises(Position position);
  void expire_repeats(double horizon);
  void check_weight(double weight, Vertex row, Vertex neighbour) const;
  void expire(double clock);
  void renumber_staged(Renumbering& renumbering);
  void tidy();

  Store* store_;
  std::optional<double> window_;
  bool counts_connected_;
  KeptTimes kept_;
  Repeat repeat_;
  Repeats* repeats_ = nullptr;
  ChangeLog* log_ = nullptr;  // none while loading
  ChangeLog* revisions_ = nullptr;
  Needs followed_;  // by the readers of that
  Instant now_;     // for its entries
  std::vector<Instant> rises_;
  std::size_t rises_passed_ = 0;
  Snapshot* snapshot_ = nullptr;
  std::unique_ptr<Renumbering> renumbering_;
  std::vector<Half> halves_;     // the first staged_ count, and next_ of those are applied
  std::vector<Detail> details_;  // one for each half, or none
  std::size_t staged_ = 0;
  std::size_t next_ = 0;
  Position base_{};
  Position batch_{};
  Cover cover_;  // the vertices that applied changes have named; staging makes more
  Counts counts_;
  bool has_replaced_weight_ = false;
  std::uint64_t edges_ = 0;
  std::uint64_t connected_ = 0;
  Expiries expiries_;
  std::uint64_t deleted_with_time_ = 0;  // halves whose entries may still be in there
};

}  // namespace freshet
