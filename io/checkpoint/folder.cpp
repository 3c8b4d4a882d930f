#include "io/checkpoint/folder.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/keys.hpp"

namespace freshet {
namespace {

constexpr std::string_view kManifestName = "freshet-checkpoint";

// freshet-checkpoint.GENERATION.PART, or the hidden name that such a file has while it is written.
bool is_part(std::string_view name) {
  name = WholeFile::final_name(name);
  if (!name.starts_with(fmt::format("{}.", kManifestName))) return false;
  name.remove_prefix(kManifestName.size() + 1);
  std::size_t const dot = name.find('.');
  return dot != std::string_view::npos && parse_count(name.substr(0, dot)) &&
         parse_count(name.substr(dot + 1));
}

}  // namespace

std::string manifest_path(std::string const& folder) { return fmt::format("{}/{}", folder, kManifestName); }

std::string part_path(std::string const& folder, std::uint64_t generation, std::size_t part) {
  return fmt::format("{}.{}.{}", manifest_path(folder), generation, part);
}

CheckpointFolder::CheckpointFolder(std::string path) : path_(std::move(path)) {
  std::string const cannot = fmt::format("cannot use {} for --checkpoint", path_);
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (error) throw Error(fmt::format("{}: {}", cannot, error.message()));
  descriptor_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (descriptor_.number() < 0 || access(path_.c_str(), W_OK) != 0) throw_errno(cannot);
  // Some cluster file systems have no locks, and fail in another way.
  if (flock(descriptor_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(cannot + ": another run is using it");
  }
}

bool CheckpointFolder::has_checkpoint() const { return std::filesystem::exists(manifest_path(path_)); }

Seal CheckpointFolder::commit(Manifest const& manifest) const {
  std::set<std::string> kept;
  for (std::size_t part = 0; part < manifest.parts.size(); ++part) {
    std::filesystem::path const file = part_path(path_, manifest.generation, part);
    if (!std::filesystem::exists(file)) {
      throw Error(fmt::format("rank 0 cannot see {}; --checkpoint needs a folder that all ranks share",
                              file.string()));
    }
    kept.insert(file.filename());
  }
  sync();
  Seal const seal = write_manifest(manifest_path(path_), manifest);
  sync();
  for (auto const& file : std::filesystem::directory_iterator(path_)) {
    std::string const name = file.path().filename();
    if (is_part(name) && !kept.contains(name)) std::filesystem::remove(file);
  }
  return seal;
}

// Puts the files' names on the disk, where the file system can be asked to.
void CheckpointFolder::sync() const {
  if (fsync(descriptor_.number()) != 0 && errno != EINVAL) throw_errno("cannot write to " + path_);
}

}  // namespace freshet
