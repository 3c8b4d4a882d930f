#include "io/output/files.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <freshet/error.hpp>

namespace freshet {
namespace {

constexpr std::string_view kHiddenSuffix = ".freshet-part";

std::string hidden_path(std::string const& path) {
  std::size_t const name = path.rfind('/') + 1;  // 0 if there is no folder
  return fmt::format("{}.{}{}", path.substr(0, name), path.substr(name), kHiddenSuffix);
}

std::size_t write_some(int descriptor, std::string_view bytes, std::string const& name) {
  ssize_t const written = ::write(descriptor, bytes.data(), bytes.size());
  if (written < 0 && errno != EINTR && errno != EAGAIN) throw_errno("cannot write to " + name);
  return std::max<ssize_t>(written, 0);
}

}  // namespace

OutputFile::OutputFile(std::string path, Existing existing, Access access)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(),
                       O_WRONLY | O_CREAT | O_CLOEXEC | (existing == Existing::append ? O_APPEND : O_TRUNC),
                       access == Access::owner ? 0600 : 0666)) {
  if (descriptor_.number() < 0) throw_errno("cannot write to " + path_);
}

void OutputFile::write(std::string_view bytes) const {
  while (!bytes.empty()) bytes.remove_prefix(write_some(descriptor_.number(), bytes, path_));
}

void OutputFile::sync() const {
  if (fsync(descriptor_.number()) != 0) throw_errno("cannot write to " + path_);
}

void OutputFile::close() {
  if (::close(descriptor_.release()) != 0) throw_errno("cannot write to " + path_);
}

WholeFile::WholeFile(std::string path, Access access)
    : path_(std::move(path)), file_(hidden_path(path_), OutputFile::Existing::truncate, access) {}

WholeFile::~WholeFile() {
  if (!path_.empty()) unlink(hidden_path(path_).c_str());
}

void WholeFile::mark(std::string_view text) const {
  OutputFile marked(hidden_path(path_));
  marked.write(text);
  marked.close();
}

void WholeFile::commit() {
  file_.close();
  if (std::rename(hidden_path(path_).c_str(), path_.c_str()) != 0) throw_errno("cannot write to " + path_);
  path_.clear();
}

std::string_view WholeFile::final_name(std::string_view name) {
  bool const hidden = name.starts_with('.') && name.substr(1).ends_with(kHiddenSuffix);
  return hidden ? name.substr(1, name.size() - 1 - kHiddenSuffix.size()) : name;
}

std::optional<SharedFile> SharedFile::open(std::string const& path, std::string_view mark) {
  Descriptor file(::open(hidden_path(path).c_str(), O_RDWR | O_CLOEXEC));
  std::string start(mark.size(), ' ');
  if (::read(file.number(), start.data(), start.size()) < 0 || start != mark) return std::nullopt;
  return SharedFile(path, std::move(file));
}

// Without a lock, NFS writes whole pages back, over what other machines have put there. A file system that
// refuses locks, as Lustre may, needs none.
void SharedFile::write(std::uint64_t offset, std::string_view bytes) const {
  if (bytes.empty()) return;
  struct flock range {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(offset), .l_len = std::ssize(bytes)
  };
  while (fcntl(descriptor_.number(), F_OFD_SETLKW, &range) != 0 && errno == EINTR) {
  }
  if (lseek(descriptor_.number(), range.l_start, SEEK_SET) < 0) throw_errno("cannot write to " + path_);
  while (!bytes.empty()) bytes.remove_prefix(write_some(descriptor_.number(), bytes, path_));
  range.l_type = F_UNLCK;
  fcntl(descriptor_.number(), F_OFD_SETLK, &range);
}

void SharedFile::close(bool syncs) {
  if ((syncs && fsync(descriptor_.number()) != 0) || ::close(descriptor_.release()) != 0)
    throw_errno("cannot write to " + path_);
}

std::string make_temporary_file() {
  std::string path = std::filesystem::temp_directory_path() / "freshet-XXXXXX";
  if (Descriptor(::mkstemp(path.data())).number() < 0) throw_errno("cannot write to " + path);
  return path;
}

void make_folder(std::string const& path, Access access) {
  namespace fs = std::filesystem;
  fs::path const folder = fs::absolute(fs::path(path) / "").parent_path();
  if (fs::is_directory(folder)) return;
  make_folder(folder.parent_path(), Access::usual);
  if (::mkdir(folder.c_str(), access == Access::owner ? 0700 : 0777) != 0) {
    std::error_code const error(errno == EEXIST ? ENOTDIR : errno, std::generic_category());
    if (!fs::is_directory(folder)) throw fs::filesystem_error("mkdir", folder, error);
  }
  if (::access(folder.parent_path().c_str(), R_OK) == 0) sync_folder(folder.parent_path());
}

void sync_folder(std::string const& path) {
  Descriptor const folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.number() < 0 || (fsync(folder.number()) != 0 && errno != EINVAL))
    throw_errno("cannot write to " + path);
}

void drop_torn_line(std::string const& path) {
  File const file(path);
  std::uint64_t size = file.size();
  for (char last = 0; size > 0; --size) {
    file.read_at(size - 1, {&last, 1});
    if (last == '\n') break;
  }
  if (truncate(path.c_str(), static_cast<off_t>(size)) != 0) throw_errno("cannot write to " + path);
}

void write_standard_output(std::string_view bytes, double patience) {
  struct stat status {};
  bool const is_file =
      !bytes.empty() && fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);  // always ready
  while (is_file && !bytes.empty()) bytes.remove_prefix(write_some(STDOUT_FILENO, bytes, "standard output"));
  while (!bytes.empty()) {
    pollfd output{STDOUT_FILENO, POLLOUT, 0};
    int const ready = poll(&output, 1, static_cast<int>(std::min(patience * 1000, double{INT_MAX})));
    if (ready == 0) {
      throw Error(fmt::format("standard output has taken nothing for {} s; see --output-timeout", patience));
    }
    // A pipe that is ready takes this much without blocking.
    if (ready > 0)
      bytes.remove_prefix(write_some(STDOUT_FILENO, bytes.substr(0, PIPE_BUF), "standard output"));
  }
}

}  // namespace freshet
