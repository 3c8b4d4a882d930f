// Where the run's `communities` analysis leaves its partition, for those that follow a community.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "comm/group.hpp"

namespace freshet {

// One rank's. Only analyses use it, so its lock never holds up ingest.
class Board {
 public:
  // This rank's rows of one round's result.
  struct Labels {
    Position first;
    std::vector<VertexId> vertices;
    std::vector<VertexId> communities;
  };

  // Local, from `communities`: after each of its rounds, and when it makes no more.
  void post(Labels labels);
  void close();

  // Collective. Waits for a round about `position` or a later one, the same round on every rank. Throws Error
  // if there will be none.
  std::shared_ptr<Labels const> read(Group& group, Position position);

 private:
  struct Sheet {
    std::uint64_t number = 0;  // from 1
    Labels labels{};
    std::shared_ptr<Sheet> next;  // so a reader that holds one can go on to any later one
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Sheet> latest_ = std::make_shared<Sheet>();
  bool closed_ = false;
};

}  // namespace freshet
