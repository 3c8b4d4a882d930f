// A run's sources, one after another, and the way back to a checkpoint's place in them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/sources/feed.hpp"
#include "engine/sources/inputs.hpp"

namespace freshet {

class JournalReplay;

// At the end of the graph or of the streams. Throws Error if --where has left out all lines of their files.
void check_where(RunOptions const& options, FeedState const& fed);

class Streams {
 public:
  Streams(Group& group, RunOptions const& options, Inputs& inputs, Publisher& publisher, ForkJoin& writers);

  [[nodiscard]] Feed::Rules& rules() { return rules_; }
  // After catch_up(): what the checkpoint's graph has.
  void take_over(bool has_weights, double heavy) {
    state_.news.weights |= has_weights;
    state_.heavy.raise_to(heavy);
  }

  // One of these two comes first. Reads the starting graph, if there is one.
  void read_graph(Feed::Take take);
  // Goes to the checkpoint's position without delivering anything. Throws if the inputs are not its own.
  void catch_up(Manifest const& checkpoint);
  // After that, delivers what the journal has past the checkpoint, and calls `apply` with the end of each
  // piece. Of files that no live change follows, it takes only the batches that begin before `shown`.
  void recover(JournalReplay& journal, Position saved, Position shown, Feed::Take take,
               FunctionRef<void(Position)> apply);
  // After either: the next time that is read sets the clock anew.
  void unset_clock();

  [[nodiscard]] bool is_over() const;
  [[nodiscard]] bool is_live() const { return feed_ && feed_->is_live(); }
  // Whether the change there is of the current source, and that is live.
  [[nodiscard]] bool is_live_at(Position position) const { return is_live() && position > opened_at_; }
  bool release_held() { return is_live() && !feed_.value().is_over() && feed_.value().release_held(); }
  // Until they are over: the source whose turn it is.
  Feed& current();
  [[nodiscard]] std::size_t current_index() const { return opened_ - 1; }
  [[nodiscard]] std::optional<Reading> current_reading() const { return feed_.value().reading(); }
  [[nodiscard]] FeedState const& state() const { return state_; }

  // At a position within the latest piece.
  double clock_at(Position position) {
    return feed_ ? feed_->clock_at(position, options_.batch) : state_.clock;
  }
  std::vector<Instant> rises() { return feed_.value().rises(); }
  [[nodiscard]] Tape::Piece delivered(std::vector<Instant> rises) const {
    return feed_.value().delivered(std::move(rises));
  }
  // As a manifest holds them.
  [[nodiscard]] Bookmark const& graph_bookmark() const { return graph_; }
  std::vector<Bookmark> bookmarks_at(Position position);
  [[nodiscard]] std::vector<std::optional<Reading>> readings() const;

 private:
  void note_current(std::vector<std::optional<Reading>>& readings) const;
  void pass_graph(FunctionRef<void(Feed&)> step);
  void pass_streams(Position goal, std::vector<Bookmark> const& saved);
  void pass_live_source(std::vector<Bookmark> const& saved);

  Group& group_;
  RunOptions const& options_;
  Inputs& inputs_;
  Publisher& publisher_;
  ForkJoin& writers_;
  Feed::Rules rules_;
  FeedState state_;
  Bookmark graph_;
  std::vector<Bookmark> ends_;  // of the streams before the current one
  std::size_t opened_ = 0;
  Position opened_at_{};
  std::vector<std::optional<Reading>> readings_;  // but for the current stream's
  std::optional<Feed> feed_;
};

}  // namespace freshet
