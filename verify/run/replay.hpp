// Reads a run's inputs again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <freshet/history.hpp>

#include "verify/run/events.hpp"

namespace freshet::verify {

struct Replay {
  History history;
  bool has_graph = false;
  std::string obstacle;                    // why the history ends before the run did; empty if it does not
  std::optional<std::uint64_t> bad_lines;  // if the inputs were read to their end

  [[nodiscard]] bool covers(std::uint64_t position) const {
    return obstacle.empty() || (has_graph && position <= history.position());
  }
};

// Goes as far as the run did, or up to a pipe or socket. Throws Error for an input that cannot be read.
Replay replay_inputs(Events const& events);

}  // namespace freshet::verify
