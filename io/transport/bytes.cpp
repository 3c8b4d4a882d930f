#include "io/transport/bytes.hpp"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <freshet/error.hpp>

namespace freshet {

void throw_errno(std::string_view what) { throw Error(fmt::format("{}: {}", what, std::strerror(errno))); }

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

File::File(std::string const& location)
    : descriptor_(location == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : ::open(location.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  struct stat status {};
  if (descriptor_.number() < 0 || ::fstat(descriptor_.number(), &status) != 0) throw_errno("cannot open");
  if (S_ISDIR(status.st_mode)) throw Error("is a folder, not a file");
  live_ = !S_ISREG(status.st_mode);
  size_ = live_ ? 0 : status.st_size;
}

std::optional<std::size_t> File::read(std::span<char> room) {
  pollfd wanted{descriptor_.number(), POLLIN, 0};
  if (live_ && ::poll(&wanted, 1, kPatienceMs) <= 0) return 0;
  ssize_t const got = ::read(descriptor_.number(), room.data(), room.size());
  if (got > 0) return got;
  if (got == 0) return std::nullopt;
  if (errno != EINTR && errno != EAGAIN) throw_errno("cannot read");
  return 0;
}

void File::read_at(std::uint64_t offset, std::span<char> room) const {
  while (!room.empty()) {
    ssize_t const got = ::pread(descriptor_.number(), room.data(), room.size(), static_cast<off_t>(offset));
    if (got == 0) throw Error("the file shrank while it was being read");
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw_errno("cannot read");
    offset += got;
    room = room.subspan(got);
  }
}

}  // namespace freshet
