// Alerts as messages to the machine's syslog. The C library's own call would drop them without a word.
#include <cstring>
#include <ctime>

#include <fmt/chrono.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <unistd.h>

#include "io/alerts/sink.hpp"
#include "io/transport/bytes.hpp"

namespace freshet {
namespace {

class Syslog final : public Sink {
 public:
  explicit Syslog(std::string const& path) {
    if (path.size() >= sizeof address_.sun_path)
      throw UsageError(
          fmt::format("the path of a socket has at most {} bytes", sizeof address_.sun_path - 1));
    path.copy(address_.sun_path, path.size());
  }

  std::size_t send(std::string_view lines, std::atomic<bool> const& stop) override {
    std::size_t sent = 0;
    try {
      do {
        std::size_t const length = lines.find('\n', sent) - sent;
        send_one(lines.substr(sent, length));
        sent += length + 1;
      } while (sent < lines.size() && !stop);
    } catch (Error const&) {
      if (sent == 0) throw;
    }
    return sent;
  }

 private:
  void send_one(std::string_view alert) {
    if (socket_.number() < 0 && !connect(SOCK_DGRAM) && (errno != EPROTOTYPE || !connect(SOCK_STREAM)))
      fail();
    std::string const message = fmt::format("<{}>{:%b %e %T} freshet[{}]: {}", LOG_USER | LOG_WARNING,
                                            fmt::localtime(std::time(nullptr)), ::getpid(), alert);
    auto const size = static_cast<ssize_t>(message.size() + (is_stream_ ? 1 : 0));  // with its zero
    errno = EAGAIN;
    if (::send(socket_.number(), message.c_str(), size, MSG_NOSIGNAL) != size) fail();
  }

  bool connect(int type) {
    timeval const patience{1, 0};
    is_stream_ = type == SOCK_STREAM;
    socket_ = Descriptor(::socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
    ::setsockopt(socket_.number(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return ::connect(socket_.number(), reinterpret_cast<sockaddr const*>(&address_), sizeof address_) == 0;
  }

  [[noreturn]] void fail() {
    int const error = errno;
    socket_ = Descriptor(-1);
    std::string const cause = fmt::format("{}: {}", address_.sun_path, std::strerror(error));
    if (error == EMSGSIZE || error == EACCES) throw Error(cause);
    throw Unavailable(cause);
  }

  sockaddr_un address_{.sun_family = AF_UNIX};
  Descriptor socket_{-1};
  bool is_stream_ = false;
};

}  // namespace

std::unique_ptr<Sink> open_syslog(std::string const& socket) { return std::make_unique<Syslog>(socket); }

}  // namespace freshet
