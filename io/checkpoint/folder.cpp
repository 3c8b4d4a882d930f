#include "io/checkpoint/folder.hpp"

#include <filesystem>
#include <set>

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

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

CheckpointFolder::CheckpointFolder(std::string path)
    : path_(std::move(path)), lock_(path_, "checkpoint", Access::owner) {
  namespace fs = std::filesystem;
  for (auto const& file : fs::directory_iterator(path_)) {
    std::string const name = file.path().filename();
    bool const is_ours = is_part(name) || WholeFile::final_name(name) == kManifestName ||
                         WholeFile::final_name(name) == "freshet-analyses" ||
                         name.starts_with("freshet-journal.") || name.starts_with("freshet-alerts.");
    std::error_code not_the_owner;
    if (is_ours)
      fs::permissions(file, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                      not_the_owner);
  }
}

bool CheckpointFolder::has_checkpoint() const { return std::filesystem::exists(manifest_path(path_)); }

Seal CheckpointFolder::commit(Manifest manifest) {
  for (std::size_t part = 0; part < manifest.files(); ++part) {
    std::string const file = part_path(path_, manifest.generation, part);
    if (std::filesystem::exists(file)) continue;
    throw Error(fmt::format("rank 0 cannot see {}; --checkpoint needs a folder that all ranks share", file));
  }
  sync_folder(path_);
  std::lock_guard const lock(mutex_);
  if (amendment_) manifest.readings = *amendment_;
  return write_manifest(manifest_path(path_), manifest);
}

void CheckpointFolder::amend(Readings readings, RunOptions const& options) {
  std::lock_guard const lock(mutex_);
  Manifest manifest = read_manifest(manifest_path(path_));
  manifest.readings = amendment_.emplace(std::move(readings));
  manifest.options = options;
  write_manifest(manifest_path(path_), manifest);
}

void CheckpointFolder::keep_only(Manifest const& manifest) const {
  sync_folder(path_);
  std::set<std::string> kept;
  for (std::size_t part = 0; part < manifest.files(); ++part)
    kept.insert(std::filesystem::path(part_path(path_, manifest.generation, part)).filename());
  for (auto const& file : std::filesystem::directory_iterator(path_)) {
    std::string const name = file.path().filename();
    if (is_part(name) && !kept.contains(name)) std::filesystem::remove(file);
  }
}

}  // namespace freshet
