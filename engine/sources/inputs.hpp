// A run's sources, opened and checked before any work starts.
#pragma once

#include <memory>
#include <vector>

#include <freshet/options.hpp>

#include "engine/sources/inbox.hpp"
#include "engine/sources/shared_source.hpp"
#include "io/checkpoint/manifest.hpp"

namespace freshet {

class Inputs {
 public:
  // With an inbox, the last stream is what is pushed there.
  Inputs(Group& group, RunOptions const& options, Inbox* inbox, Needs needs,
         std::optional<Manifest> const& checkpoint);

  // As the options say, or else as the first source that declares it.
  [[nodiscard]] bool directed() const { return directed_.value_or(false); }
  // Whether nothing has said so, and the run is undirected for want of that.
  [[nodiscard]] bool is_direction_open() const { return !directed_; }
  [[nodiscard]] bool has_live_stream() const { return has_live_stream_; }
  [[nodiscard]] bool may_skip_lines() const { return options_.skip_bad_lines.value_or(has_live_stream_); }
  // What the user should know of them before they are read.
  [[nodiscard]] std::vector<std::string> notices() const;

  // On rank 0: how each source is read, but for the live streams, which have yet to give a line.
  [[nodiscard]] std::vector<Reading> readings() const;
  // On rank 0: whether one of those has a column of weights.
  [[nodiscard]] bool have_weights() const;
  // The readings of the checkpoint that the run goes on from, as far as its options let them stand.
  [[nodiscard]] std::vector<std::optional<Reading>> const& stored_readings() const { return stored_; }

  // On rank 0, once that source has given a change: puts into `readings` what a checkpoint must know of it,
  // and of any that it was merged with. `now` is how it is being read, up to that many lines.
  void note_begun(std::size_t index, Reading const& now, std::uint64_t lines,
                  std::vector<std::optional<Reading>>& readings) const;

  // Sources are numbered as in a manifest: the graph is 0, and the streams follow. Gives null for a graph
  // that there is not. `clock` is where the sources before it left the clock.
  std::unique_ptr<SharedSource> take(std::size_t index, double clock);

 private:
  struct Input {
    std::unique_ptr<SharedSource>
        source;  // a stream's file is closed until its turn, since there may be many
    std::optional<Reading> reading;
    bool has_times_to_order = false;
    // The files from this one up to that index are given as one, in this one's turn. It is 0 for one that is
    // read by itself, and its own index for one that another gives.
    std::size_t merged_until = 0;
  };

  [[nodiscard]] SourceSpec spec_of(std::size_t index) const;
  void order_files(std::size_t first, std::size_t end);
  std::unique_ptr<SharedSource> open(std::size_t index, double clock);

  Group& group_;
  RunOptions const& options_;
  std::optional<bool> directed_;
  Needs needs_;
  std::optional<Manifest> const& checkpoint_;
  std::vector<std::optional<Reading>> stored_;
  std::vector<Input> inputs_;
  bool are_all_open_ = false;  // once, so that the direction is settled
  bool has_live_stream_ = false;
};

// Collective. The names in a file that rank 0 reads, one a line.
std::vector<std::string> read_names(Group& group, std::string const& path, RunOptions const& options);

}  // namespace freshet
