// A run's sources, opened and checked before any work starts.
#pragma once

#include <memory>
#include <vector>

#include <freshet/options.hpp>

#include "engine/ingest/inbox.hpp"
#include "engine/ingest/shared_source.hpp"
#include "io/checkpoint/manifest.hpp"

namespace freshet {

class Inputs {
 public:
  // With an inbox, the last stream is what is pushed there.
  Inputs(Group& group, RunOptions const& options, Inbox* inbox, bool wants_weights,
         std::optional<Manifest> const& checkpoint);

  // As the options say, or else as the first source that declares it.
  [[nodiscard]] bool directed() const { return directed_.value_or(false); }
  [[nodiscard]] bool has_live_stream() const { return has_live_stream_; }
  [[nodiscard]] bool may_skip_lines() const { return options_.skip_bad_lines.value_or(has_live_stream_); }
  // What the user should know of them before they are read.
  [[nodiscard]] std::vector<std::string> notices() const;

  // On rank 0.
  [[nodiscard]] std::vector<Reading> readings() const;

  // Null if there is none.
  std::unique_ptr<SharedSource> take_graph() { return std::move(graph_); }
  // `clock` is where the sources before it left the clock.
  std::unique_ptr<SharedSource> take_stream(std::size_t index, double clock);

 private:
  std::unique_ptr<SharedSource> open(SourceSpec::Role role, std::string const& location, double clock);

  Group& group_;
  RunOptions const& options_;
  std::optional<bool> directed_;
  bool wants_weights_;
  std::optional<Manifest> const& checkpoint_;
  std::vector<Reading> readings_;
  bool has_live_stream_ = false;
  std::unique_ptr<SharedSource> graph_;
  std::vector<std::unique_ptr<SharedSource>> kept_;  // pipes, sockets and `-`; files are opened again
};

// Otherwise they only set the clock, and one that cannot be read does no harm.
[[nodiscard]] inline bool needs_times(RunOptions const& options) {
  return options.window || options.max_time_jump || options.tick || options.step || options.keep_times;
}

// As far as the options say.
SourceSpec spec_for(RunOptions const& options, SourceSpec::Role role, std::string const& location);

// Collective. The names in a file that rank 0 reads, one a line.
std::vector<std::string> read_names(Group& group, std::string const& path);

}  // namespace freshet
