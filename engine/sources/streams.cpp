#include "engine/sources/streams.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/sources/journal_replay.hpp"

namespace freshet {
namespace {

[[noreturn]] void refuse_changes(RunOptions const& options, Position read) {
  refuse_checkpoint(options,
                    fmt::format("it was made from another stream; the first {} changes differ, or are "
                                "read with other options, such as --columns, --order or --step",
                                number(read)));
}

}  // namespace

void check_where(RunOptions const& options, FeedState const& fed) {
  if (fed.position > Position{} || fed.left_out == 0 || options.where.empty()) return;
  throw Error(
      fmt::format("no line passes --where '{}'; a list is written as `COLUMN in A,B`, and `freshet inspect` "
                  "shows the first lines",
                  fmt::join(options.where, "' --where '")));
}

Streams::Streams(Group& group, RunOptions const& options, Inputs& inputs, Publisher& publisher,
                 ForkJoin& writers)
    : group_(group),
      options_(options),
      inputs_(inputs),
      publisher_(publisher),
      writers_(writers),
      rules_{options, inputs.directed(), inputs.is_direction_open()},
      readings_(inputs.stored_readings()) {}

void Streams::read_graph(Feed::Take take) {
  pass_graph([&](Feed& feed) {
    feed.fetch();
    feed.deliver(take);
  });
}

void Streams::pass_graph(FunctionRef<void(Feed&)> step) {
  FeedState loaded;
  if (auto source = inputs_.take(0, kNoClock)) {
    source->parse_on(writers_);
    Feed feed(group_, std::move(source), rules_, loaded, publisher_);
    while (!feed.is_over()) step(feed);
    graph_ = feed.bookmark_at(loaded.position);
    if (auto const reading = feed.reading()) inputs_.note_begun(0, *reading, feed.lines(), readings_);
    check_where(options_, loaded);
  }
  state_ = {.clock = graph_.clock, .bad_lines = graph_.bad_lines, .news = loaded.news, .heavy = loaded.heavy};
  rules_.is_graph = false;
  if (options_.limit) rules_.limit = Position{*options_.limit};
}

void Streams::catch_up(Manifest const& checkpoint) {
  pass_graph([](Feed& feed) { feed.skip_until(kEndless); });
  if (!graph_.follows_same_changes(checkpoint.graph)) {
    refuse_checkpoint(options_, checkpoint.graph.position == Position{} ? "it was made without --graph"
                                : options_.graph.empty() ? "it was made with --graph; give the same one"
                                                         : "it was made from another starting graph");
  }
  state_.offsets = checkpoint.offsets;
  Bookmark const& goal = checkpoint.streams.back();
  for (ClockReset const& reset : checkpoint.clock_resets) {
    pass_streams(reset.position, checkpoint.streams);
    // Past it in a live source, the bookmark has the clock.
    if (!feed_ || !feed_->is_live() || state_.position == reset.position) unset_clock();
  }
  pass_streams(goal.position, checkpoint.streams);
  if (!bookmarks_at(goal.position).back().follows_same_changes(goal)) refuse_changes(options_, goal.position);
}

// A file is read again, and only compared with the journal. A fingerprint covers all changes before it.
void Streams::recover(JournalReplay& journal, Position saved, Position shown, Feed::Take take,
                      FunctionRef<void(Position)> apply) {
  ChangeBlock block;
  Position delivered = saved;
  auto const follow = [&](journal::Head const& head) {
    Position const goal = head.end.position;
    if (goal <= delivered) return;
    while (delivered < goal) {
      if (is_over()) {
        refuse_checkpoint(options_,
                          fmt::format("its journal goes on to position {}, but the stream ends at {}",
                                      number(goal), number(delivered)));
      }
      Feed& feed = current();
      if (!feed.is_live()) {
        feed.fetch(true);
      } else if (head.stream > current_index() && opened_ < options_.streams.size()) {
        feed.end();
        continue;
      } else if (head.length == 0 || delivered < head.base) {
        refuse_changes(options_, goal);
      } else {
        journal.take_changes(delivered - head.base, block, state_.offsets);
        feed.fetch_again(block, head.end.bad_lines);
      }
      feed.deliver_until(goal, take);
      if (Position const end = std::min(goal, state_.position); end > delivered) apply(delivered = end);
    }
    if (!feed_.value().bookmark_at(goal).follows_same_changes(head.end)) refuse_changes(options_, goal);
  };
  journal::Head last_shown;
  while (std::optional<journal::Head> const head = journal.next()) {
    if (head->length > 0) follow(*head);
    if (head->length == 0 && head->base < shown) last_shown = *head;
  }
  follow(last_shown);
}

void Streams::unset_clock() { feed_ ? feed_->unset_clock() : void(state_.clock = kNoClock); }

void Streams::pass_streams(Position goal, std::vector<Bookmark> const& saved) {
  if (feed_ && !feed_->is_live()) feed_->skip_until(goal);
  while (state_.position < goal) {
    if (is_over()) {
      refuse_checkpoint(options_, fmt::format("it is at position {}, but the stream has only {} changes",
                                              number(saved.back().position), number(state_.position)));
    }
    Feed& feed = current();
    feed.is_live() ? pass_live_source(saved) : feed.skip_until(goal);
  }
}

// A live source cannot be read again, so the checkpoint says where it stands. Files before it must have
// ended where they did then.
void Streams::pass_live_source(std::vector<Bookmark> const& saved) {
  Bookmark const here = current().bookmark_at(state_.position);
  auto const is_here = [&](Bookmark const& end) { return end.follows_same_changes(here); };
  if (here.position != Position{} && std::ranges::none_of(saved, is_here))
    refuse_changes(options_, here.position);
  bool const had_ended = opened_ < std::min(saved.size(), options_.streams.size());
  feed_.value().jump_to(had_ended ? saved[opened_ - 1] : saved.back(), had_ended);
}

bool Streams::is_over() const {
  return (!feed_ || feed_->is_over()) &&
         (opened_ == options_.streams.size() || state_.position >= rules_.limit);
}

Feed& Streams::current() {
  if (feed_ && !feed_->is_over()) return *feed_;
  if (feed_) ends_.push_back(feed_->bookmark_at(state_.position));
  note_current(readings_);
  feed_.reset();
  opened_at_ = state_.position;
  auto source = inputs_.take(++opened_, state_.clock);
  source->parse_on(writers_);
  if (options_.rate) source->keep_pieces_small();
  return feed_.emplace(group_, std::move(source), rules_, state_, publisher_);
}

// A source that has given no change may be mended or replaced before a resume, so its reading is not kept.
// But a topic's offsets may be past its header.
void Streams::note_current(std::vector<std::optional<Reading>>& readings) const {
  if (!feed_ || (state_.position == opened_at_ && state_.offsets.empty())) return;
  if (auto const reading = feed_->reading()) inputs_.note_begun(opened_, *reading, feed_->lines(), readings);
}

std::vector<std::optional<Reading>> Streams::readings() const {
  std::vector<std::optional<Reading>> all = readings_;
  note_current(all);
  return all;
}

std::vector<Bookmark> Streams::bookmarks_at(Position position) {
  std::vector<Bookmark> bookmarks = ends_;
  bookmarks.push_back(feed_ ? feed_->bookmark_at(position)
                            : Bookmark{position, 0, state_.clock, state_.bad_lines});
  return bookmarks;
}

}  // namespace freshet
