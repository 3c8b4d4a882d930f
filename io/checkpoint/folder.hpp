// The folder of `--checkpoint`. It holds one checkpoint, which the next replaces in a single step.
#pragma once

#include <mutex>
#include <string>

#include "io/checkpoint/manifest.hpp"
#include "io/output/folder_lock.hpp"

namespace freshet {

std::string manifest_path(std::string const& folder);
std::string part_path(std::string const& folder, std::uint64_t generation, std::size_t part);

// Rank 0's hold on the folder.
class CheckpointFolder {
 public:
  // Makes the folder, and keeps Freshet's files in it to their owner. Throws Error if it cannot be written,
  // or if another run has it.
  explicit CheckpointFolder(std::string path);

  [[nodiscard]] std::vector<std::string> const& notices() const { return lock_.notices(); }
  [[nodiscard]] bool has_checkpoint() const;
  // Makes the manifest's parts, which are written, the checkpoint. If this throws, the last one stands.
  Seal commit(Manifest manifest);
  // After that: removes all other parts.
  void keep_only(Manifest const& manifest) const;

  using Readings = decltype(Manifest::readings);
  // Gives the checkpoint these readings, and also a save that another thread has under way.
  void amend(Readings readings, RunOptions const& options);
  // Before each save, whose own readings are newer.
  void forget_amendment() { amendment_.reset(); }

 private:
  std::mutex mutex_;  // for the manifest
  std::optional<Readings> amendment_;
  std::string path_;
  FolderLock lock_;
};

}  // namespace freshet
