// The folder of `--checkpoint`. It holds one checkpoint, which the next replaces in a single step.
#pragma once

#include <string>

#include "io/checkpoint/manifest.hpp"

namespace freshet {

std::string manifest_path(std::string const& folder);
std::string part_path(std::string const& folder, std::uint64_t generation, std::size_t part);

// Rank 0's hold on the folder.
class CheckpointFolder {
 public:
  // Makes the folder. Throws Error if it cannot be written, or if another run has it.
  explicit CheckpointFolder(std::string path);

  [[nodiscard]] bool has_checkpoint() const;
  // Makes the manifest's parts, which are written, the checkpoint. Then removes all other parts.
  Seal commit(Manifest const& manifest) const;

 private:
  void sync() const;

  std::string path_;
  Descriptor descriptor_{-1};
};

}  // namespace freshet
