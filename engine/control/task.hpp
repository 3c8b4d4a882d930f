// Work that ingest's thread does between two batches, at the same position on every rank: saving, reclaiming
// vertices, and answering requests.
#pragma once

#include <cstdint>

namespace freshet {

// What ingest has yet to apply, at the least.
enum class Backlog { none, file, live_changes };

struct BatchEnd {
  // Since the last call, over all ranks. A task that works in shares does so much as these have paid for.
  std::uint64_t changes;
  Backlog backlog;
};

class Task {
 public:
  // The ranks vote with these, and the last that any of them gives wins.
  enum class State : std::uint8_t {
    idle,
    pending,  // this rank has work, so all are to call run()
    busy,     // this rank's earlier work goes on, so none may
  };

  // Local, before each vote.
  virtual State poll() = 0;
  // Collective, at the first batch's end after a vote for `pending`. Returns whether to be called after the
  // next batch too, without a vote.
  virtual bool run(BatchEnd const& end) = 0;

 protected:
  ~Task() = default;
};

}  // namespace freshet
