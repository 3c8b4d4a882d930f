// Applies the halves of one lane's rows, in stream order, and lets them expire.
//
// Lanes share no row, so they run at once, and readers still meet one writer in each row.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include <freshet/window.hpp>

#include "partition/renumbering.hpp"
#include "partition/repeats.hpp"
#include "partition/snapshot.hpp"
#include "partition/staged.hpp"

namespace freshet {

// What all lanes go by. It changes only while none of them runs.
struct LaneRules {
  Store* store;
  std::optional<Window> window;
  bool counts_connected;
  KeptTimes kept;
  Repeat repeat = Repeat::last;
  Repeats* repeats = nullptr;
  ChangeLog* log = nullptr;  // none while loading
  ChangeLog* revisions = nullptr;
  Needs followed{};  // by the readers of that
  std::vector<Instant> rises{};
  Snapshot* snapshot = nullptr;
  Renumbering* renumbering = nullptr;
  Position base{};  // of the staged halves
  Position batch{};

  // Whether a half without values concerns only its row and the plain log.
  [[nodiscard]] bool are_plain() const {
    return !counts_connected && (repeat == Repeat::last || repeat == Repeat::events) &&
           revisions == nullptr && is_unwatched();
  }
  // Whether a later time for a half that is there concerns only its row.
  [[nodiscard]] bool refresh_quietly() const {
    return repeat == Repeat::last && !followed.times && is_unwatched();
  }
  [[nodiscard]] bool is_unwatched() const {
    return repeats == nullptr && snapshot == nullptr && renumbering == nullptr;
  }
};

class alignas(kCacheLine) Lane {
 public:
  // Only the sums over all lanes mean anything, since renumbering moves rows between them.
  struct Totals {
    Counts counts;
    std::uint64_t edges = 0;
    std::uint64_t connected = 0;
    bool has_replaced_weight = false;  // by an insertion that is no event
    bool has_repeated_event = false;
  };

  Lane(LaneRules const& rules, int index) : rules_(rules), index_(index) {}

  // These apply the staged halves up to a position, and those before a place in the queue.
  void apply_until(Position position);
  void apply_halves(std::size_t end);
  // Removes the halves that have left the window. Call it at the end of a batch.
  void expire_at(double clock);
  // Removes the halves with a time past `horizon`, when the clock is reset.
  void expire_after(double horizon);

  void restart_rises() { rises_passed_ = 0; }
  // Swaps its queue for that of a renumbered store.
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
  [[gnu::noinline]] void apply_any(std::size_t at);
  template <bool Detailed, class Apply>
  [[gnu::always_inline]] inline void aim_and_apply(std::size_t from, std::size_t to, Apply const& apply);
  template <bool Logs>
  void apply_plain(std::size_t from, std::size_t to);
  void apply_timed(std::size_t from, std::size_t to);
  template <bool Detailed>
  [[gnu::always_inline]] inline void catch_up(StagedHalf const& half, double clock);
  void insert(StagedHalf const& half, Detail const& detail);
  void repeat(RowTable::Cursor const& cursor, StagedHalf const& half, Detail const& detail);
  void replace(RowTable::Cursor const& cursor, Side side, EdgeValues const& values, RepeatedHalf* repeated);
  void drop_until(double horizon, RowTable::Cursor const& cursor, Side side, Insertions& all,
                  EdgeValues& values);
  void forget_insertions(RowTable::Cursor const& cursor, Side side);
  template <class Edit>
  RepeatedHalf* change_insertions(RowTable::Cursor const& cursor, Side side, Edit const& edit);
  void log_time(RowTable::Cursor const& cursor, Side side, TimeChange change);
  [[nodiscard]] Instant instant() const { return rules_.followed.positions ? now_ : Instant{rules_.batch}; }
  void remove(RowTable::Cursor const& cursor, Side side);
  void tell_save_and_renumbering(RowTable::Cursor const& cursor, Slot half, Side side);
  void revise(RowTable::Cursor const& cursor, Slot half, Side side, std::optional<EdgeValues> const& after);
  void log_births(std::int32_t owned);
  void come_to(Position position);
  void pass_rises(Position position);
  void expire(double clock);
  void tidy();

  LaneRules const& rules_;
  Window window_ = rules_.window.value_or(0);
  int index_;
  Instant now_;  // if the readers of revisions follow positions
  std::size_t rises_passed_ = 0;
  static constexpr std::size_t kAims = 64;
  std::array<RowTable::Aim, kAims> aims_{};  // for the next staged halves
  Expiries expiries_;
  std::uint64_t stale_entries_ = 0;  // in expiries_, of halves that are gone or have an earlier entry
};

}  // namespace freshet
