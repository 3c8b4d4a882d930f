// Writes one checkpoint at a time, on a thread of each rank, while ingest goes on.
#pragma once

#include <future>

#include <freshet/group.hpp>

#include "io/checkpoint/folder.hpp"
#include "io/checkpoint/memories.hpp"
#include "partition/snapshot.hpp"

namespace freshet {

// For ingest's thread.
class Saver {
 public:
  // Called on rank 0 and the saving thread, when the checkpoint is on the disk.
  using OnSaved = std::function<void(std::uint64_t bytes)>;

  // Called on every rank before the checkpoint counts. If it is false, the save comes to nothing.
  using MayCommit = std::function<bool(std::atomic<bool> const& abandoned)>;

  // Collective. `folder` is rank 0's.
  Saver(Group& group, std::string path, CheckpointFolder* folder)
      : ingest_group_(group), group_(group.duplicate()), path_(std::move(path)), folder_(folder) {}
  ~Saver() { abandon(); }

  // Collective. The writer must serve the snapshot until collect().
  void start(Manifest manifest, std::unique_ptr<Snapshot> snapshot, std::vector<FutureMemory> memories,
             MayCommit may_commit, OnSaved on_saved);

  // ---- Local.

  // Null unless a save has been started and not collected.
  [[nodiscard]] Snapshot* snapshot() const { return snapshot_.get(); }
  [[nodiscard]] bool has_ended(std::chrono::milliseconds within = {}) const {
    return outcome_.wait_for(within) == std::future_status::ready;
  }
  // Unless every rank has written its part by then, the save comes to nothing.
  void abandon() { abandoned_ = true; }
  // Waits for the end, and returns what was saved. Throws Error if it failed.
  std::optional<Manifest> collect();

 private:
  std::optional<Manifest> save(Manifest manifest, MayCommit const& may_commit, OnSaved const& on_saved);
  std::optional<std::vector<Memory const*>> wait_for_memories();

  Group& ingest_group_;
  Group group_;
  std::string path_;
  CheckpointFolder* folder_;
  std::unique_ptr<Snapshot> snapshot_;
  std::vector<FutureMemory> memories_;
  std::atomic<bool> abandoned_ = false;
  std::future<std::optional<Manifest>> outcome_;  // waits for the thread when it is destroyed
};

}  // namespace freshet
