// One source, read by all ranks together: its changes numbered, and delivered to their owners.
#pragma once

#include <string>

#include "comm/router.hpp"
#include "engine/sources/line_notices.hpp"
#include "engine/sources/piece_clocks.hpp"
#include "engine/sources/shared_source.hpp"
#include "engine/sources/silence_ticks.hpp"
#include "io/checkpoint/manifest.hpp"
#include "partition/tape.hpp"

namespace freshet {

// What the changes so far have brought.
struct WeightNews {
  bool weights = false;
  bool events = false;           // only while Rules::watches_events
  bool weighted_events = false;  // likewise

  WeightNews operator+(WeightNews other) const {
    return {weights || other.weights, events || other.events, weighted_events || other.weighted_events};
  }
};

// What carries over from one source to the next.
struct FeedState {
  Position position{};  // of the last change delivered
  double clock = kNoClock;
  std::uint64_t bad_lines = 0;
  std::uint64_t left_out = 0;     // by --where, of files
  std::uint64_t fingerprint = 0;  // this rank's share
  double parse_seconds = 0;
  double route_seconds = 0;
  WeightNews news{};
  HeavyTotal heavy{};
  Offsets offsets{};         // on rank 0
  std::uint64_t pieces = 0;  // that had a line or a change of the source's own
  Position end_of_lines{};   // after the last of those
};

class Feed {
 public:
  // How the run wants its sources read. They may change between two pieces.
  struct Rules {
    RunOptions const& options;
    bool directed;
    bool is_direction_open;  // see Inputs
    bool is_graph = true;    // the starting graph has no limit, no steps and no ticks
    Position limit = kEndless;
    bool delivers_times = false;  // since the store keeps them
    bool is_taped = false;        // which takes the times too
    bool watches_events = false;  // for WeightNews
    WeightLimits file_limits{};   // they stay, whatever analyses come and go, so that a resume reads the same
    WeightLimits live_limits{};
    RejectedLines* rejected = nullptr;  // on rank 0
  };
  // Some changes for this rank. Their positions are `base` + index + 1.
  using Take = FunctionRef<void(ChangeBlock const& block, Position base)>;

  Feed(Group& group, std::unique_ptr<SharedSource> source, Rules const& rules, FeedState& state,
       Publisher& publisher);

  [[nodiscard]] bool is_over() const { return over_ && !undelivered_; }
  [[nodiscard]] bool is_live() const { return source_->traits().live; }
  // Whether fetch() will throw.
  [[nodiscard]] bool is_failing() const { return failing_ && !undelivered_; }
  // On rank 0, once its first lines have settled it.
  [[nodiscard]] std::optional<Reading> reading() const { return source_->reading(); }
  [[nodiscard]] std::uint64_t lines() const { return lines_; }

  // Reads a piece on every rank, and numbers its changes from base() on. unsent() then has this rank's. A
  // fault that ends the run throws Error, with the file, line and cause, in the call after the changes before
  // it. What is read `quietly` gives no notices.
  void fetch(bool quietly = false);
  // Routes those changes to their owners, and hands on what is for this rank, in stream order.
  void deliver(Take take, bool quietly = false);
  // The same for a resume, but only up to `end`. fetch() then gives the rest.
  void deliver_until(Position end, Take take);
  // Local. What either of these two has last handed on, with the clock's `rises`.
  [[nodiscard]] Tape::Piece delivered(std::vector<Instant> rises) const;
  // Local, on rank 0: the offsets that have moved since the last call.
  Offsets take_moved_offsets() { return std::exchange(moved_offsets_, {}); }
  [[nodiscard]] Position base() const { return bases_[kRoot]; }
  [[nodiscard]] ChangeBlock const& unsent() const { return piece_.block; }

  // In place of fetch(), for a live source: rank 0's `block`, which is used up, is what an earlier run read.
  void fetch_again(ChangeBlock& block, std::uint64_t bad_lines);
  // When the run stops: whether the source holds lines back, which fetch() is then to give. A resume can
  // read those of a topic again.
  bool release_held() {
    if (source_->name().starts_with(kKafka) && !rules_.options.checkpoint.empty()) return false;
    return group_.any(source_->reader() != nullptr && source_->reader()->release_held());
  }
  // It had ended then.
  void end() { over_ = true; }

  // To resume a file: reads up to `position` or the end. fetch() then gives what follows.
  void skip_until(Position position);
  // To resume a live source: numbers on from the bookmark, unless the source `has_ended` there.
  void jump_to(Bookmark const& bookmark, bool has_ended);
  // After either: what follows is delivered as if no time had been read yet.
  void unset_clock();

  // At a position within the latest piece, or just before it.
  double clock_at(Position position) { return clocks_.at(position); }
  // The same for the ends of batches, which are mostly `batch` apart.
  double clock_at(Position position, std::uint64_t batch);
  std::vector<Instant> rises() { return clocks_.rises(); }
  // Local. The first tick of --step in the latest piece that is past `position`.
  [[nodiscard]] Position next_step(Position position) const;
  Bookmark bookmark_at(Position position);

 private:
  struct Report;

  [[nodiscard]] bool has_steps() const { return !rules_.is_graph && rules_.options.step; }
  void read(bool quietly);
  void cut_at_fault();
  void number_piece(bool quietly);
  [[nodiscard]] Report report_on_piece() const;
  std::vector<Report> share_reports();
  void share_steps();
  double clock_before_mine();
  void stamp_clocks(double clock);
  void take_fingerprints();
  void move_offsets(std::uint64_t lines);
  [[nodiscard]] std::size_t mine_until(Position position) const;

  Group& group_;
  std::unique_ptr<SharedSource> source_;
  Rules const& rules_;
  FeedState& state_;
  Publisher& publisher_;
  Router router_;
  LineNotices notices_;
  SilenceTicks ticks_;
  std::optional<Reading> reading_ = source_->reading();
  Piece piece_;
  std::optional<Fault> stop_;  // the fault in this rank's piece that ends the run
  std::string failure_;        // its message, if no other fault and no limit comes before it
  bool failing_ = false;
  bool over_ = false;
  bool undelivered_ = false;  // piece_ has been read, and waits for fetch()
  std::uint64_t lines_ = 0;
  std::uint64_t records_ = 0;
  bool has_read_ = false;
  Offsets moved_offsets_;
  PerRank<Position> bases_;                                         // of what each rank has left to deliver
  std::vector<std::pair<ChangeBlock const*, Position>> delivered_;  // with their bases
  Position delivered_until_{};
  Position base_{};       // of this rank's piece
  std::size_t size_ = 0;  // its changes
  PieceClocks clocks_;
  std::vector<std::size_t> step_places_;  // in this rank's piece
  std::vector<Position> steps_;
  std::vector<std::uint64_t> fingerprints_;  // this rank's share before each of its changes
};

}  // namespace freshet
