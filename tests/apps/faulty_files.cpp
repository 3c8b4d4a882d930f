// Preloaded, this fails system calls as a network file system can. FAIL_CLOSE, FAIL_SYNC, FAIL_LOCK and
// FAIL_REMOVE each give a part of the names of the files that they are about. So does SLOW_SYNC, which delays
// by 3 seconds. FAIL_FOLDER_SYNC gives a folder's name, from its last slash.
#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include <linux/fcntl.h>
#include <sys/syscall.h>

extern "C" long syscall(long number, ...);

namespace {

std::array<char, 4096> name_of(int descriptor) {
  std::array<char, 32> link{};
  std::array<char, 4096> name{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  syscall(SYS_readlinkat, AT_FDCWD, link.data(), name.data(), name.size() - 1);
  return name;
}

bool is_to_fail(char const* variable, int descriptor) {
  char const* const part = std::getenv(variable);
  if (part == nullptr || (syscall(SYS_fcntl, descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) return false;
  return std::strstr(name_of(descriptor).data(), part) != nullptr;
}

bool is_failing_folder(int descriptor) {
  char const* const end = std::getenv("FAIL_FOLDER_SYNC");
  std::array<char, 4096> const name = name_of(descriptor);
  return end != nullptr && std::strcmp(std::strrchr(name.data(), '/'), end) == 0;
}

int fail_with(int error) {
  errno = error;
  return -1;
}

}  // namespace

extern "C" int close(int descriptor) {
  bool const fails = is_to_fail("FAIL_CLOSE", descriptor);
  auto const result = static_cast<int>(syscall(SYS_close, descriptor));
  return fails ? fail_with(EDQUOT) : result;
}

extern "C" int fsync(int descriptor) {
  timespec left{3, 0};
  while (is_to_fail("SLOW_SYNC", descriptor) && nanosleep(&left, &left) != 0) {
  }
  return is_to_fail("FAIL_SYNC", descriptor) || is_failing_folder(descriptor)
             ? fail_with(EDQUOT)
             : static_cast<int>(syscall(SYS_fsync, descriptor));
}

extern "C" int remove(char const* filename) noexcept {
  char const* const part = std::getenv("FAIL_REMOVE");
  if (part != nullptr && std::strstr(filename, part) != nullptr) return fail_with(EIO);
  if (syscall(SYS_unlinkat, AT_FDCWD, filename, 0) == 0) return 0;
  return errno == EISDIR ? static_cast<int>(syscall(SYS_unlinkat, AT_FDCWD, filename, AT_REMOVEDIR)) : -1;
}

extern "C" int fcntl(int descriptor, int command, ...) {
  std::va_list rest;
  va_start(rest, command);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  if (command == F_OFD_SETLK && is_to_fail("FAIL_LOCK", descriptor)) return fail_with(ENOLCK);
  return static_cast<int>(syscall(SYS_fcntl, descriptor, command, argument));
}
