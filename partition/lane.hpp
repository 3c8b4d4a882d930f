// Applies the halves of one lane's rows, in stream order, and lets them expire.
//
// Lanes share no row, so they run at once, and readers still meet one writer in each row.
#pragma once

#include <optional>
#include <vector>

#include "partition/renumbering.hpp"
#include "partition/snapshot.hpp"
#include "partition/staged.hpp"

namespace freshet {

// What all lanes go by. It changes only while none of them runs.
struct LaneRules {
  Store* store;
  std::optional<double> window;
  bool counts_connected;
  KeptTimes kept;
  Repeat repeat;
  Repeats* repeats = nullptr;
  ChangeLog* log = nullptr;  // none while loading
  ChangeLog* revisions = nullptr;
  Needs followed{};  // by the readers of that
  std::vector<Instant> rises{};
  Snapshot* snapshot = nullptr;
  Renumbering* renumbering = nullptr;
  Position base{};  // of the staged halves
  Position batch{};
};

class alignas(kCacheLine) Lane {
 public:
  // Only the sums over all lanes mean anything, since renumbering moves rows between them.
  struct Totals {
    Counts counts;
    std::uint64_t edges = 0;
    std::uint64_t connected = 0;
    bool has_replaced_weight = false;
  };

  Lane(LaneRules const& rules, int index) : rules_(rules), index_(index) {}

  void apply_until(Position position);
  // The staged halves before that place.
  void apply_halves(std::size_t end);
  // At the end of a batch, under a window.
  void expire_at(double clock);
  void expire_after(double horizon);

  void restart_rises() { rises_passed_ = 0; }
  // In a new store. Leaves the old ones in `expiries`.
  void take_expiries(Expiries& expiries);

  StagedHalves staged;
  Totals totals;
  Cover cover;  // the vertices that applied changes have named; staging makes more

 private:
  [[nodiscard]] Store& store() const { return *rules_.store; }
  [[nodiscard]] RowTable& rows(Side side) const {
    return side == Side::out ? store().out_rows : store().in_rows;
  }
  template <bool Detailed>
  [[gnu::always_inline]] inline void apply(std::size_t at);
  void insert(StagedHalf const& half, Detail const& detail);
  double repeated_weight(RowTable::Cursor const& cursor, StagedHalf const& half, Detail const& detail);
  void remove(RowTable::Cursor const& cursor, Side side);
  void tell_copies(RowTable::Cursor const& cursor, Slot half, Side side);
  void revise(RowTable::Cursor const& cursor, Slot half, Side side, std::optional<EdgeValues> const& after);
  void log_births(std::int32_t owned);
  void come_to(Position position);
  void pass_rises(Position position);
  void check_weight(double weight, Vertex row, Vertex neighbour) const;
  void expire(double clock);
  void expire_repeats(double horizon);
  void tidy();

  LaneRules const& rules_;
  int index_;
  Instant now_;  // if the readers of revisions follow positions
  std::size_t rises_passed_ = 0;
  Expiries expiries_;
  std::uint64_t deleted_with_time_ = 0;  // halves whose entries may still be in there
};

}  // namespace freshet
