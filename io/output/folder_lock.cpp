#include "io/output/folder_lock.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <freshet/error.hpp>

namespace freshet {
namespace {

std::string lock_path(std::string const& folder, std::string_view option) {
  return fmt::format("{}/.freshet-{}.lock", folder, option);
}

}  // namespace

FolderLock::FolderLock(std::string const& folder, std::string_view option, Access access)
    : path_(lock_path(folder, option)) {
  std::string const cannot = fmt::format("cannot use {} for --{}", folder, option);
  try {
    make_folder(folder, access);
  } catch (std::filesystem::filesystem_error const& error) {
    throw Error(fmt::format("{}: {}", cannot, error.code().message()));
  }
  do {  // again if the last holder removed the file in between
    file_ =
        Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, access == Access::owner ? 0600 : 0666));
    if (file_.number() < 0) throw_errno(cannot);
    struct flock whole {};
    whole.l_type = F_WRLCK;
    if (fcntl(file_.number(), F_OFD_SETLK, &whole) == 0) continue;
    if (errno == EAGAIN || errno == EACCES) throw Error(cannot + ": another run is using it");
    notices_.push_back(
        fmt::format("{} cannot be locked ({}), so make sure that no other run uses it for --{}", folder,
                    std::strerror(errno), option));
    return;
  } while (!has_named_file());
}

FolderLock::~FolderLock() { unlink(path_.c_str()); }

bool FolderLock::is_held(std::string const& folder, std::string_view option) {
  Descriptor const file(open(lock_path(folder, option).c_str(), O_RDONLY | O_CLOEXEC));
  struct flock whole {};
  whole.l_type = F_RDLCK;
  return fcntl(file.number(), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

bool FolderLock::has_named_file() const {
  struct stat held {};
  struct stat named {};
  return fstat(file_.number(), &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

}  // namespace freshet
