// Lines from TCP senders. Nothing is read until it is asked for, so TCP itself slows a fast sender.
//
// Senders take turns. But a new connection may be an old sender that has come back, while its last lines are
// still on their way. So it yields to each older one that has data, until that has given all that it could
// have had under way.
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <map>
#include <vector>

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <freshet/error.hpp>

#include "io/transport/lines.hpp"

namespace freshet {
namespace {

constexpr std::size_t kMostSenders = 256;  // further ones wait in the listener's queue
// Twice what Linux lets a socket hold unsent, by default.
constexpr std::uint64_t kMostUnsent = 8 << 20;

void set_option(Descriptor const& socket, int level, int option, int value) {
  ::setsockopt(socket.number(), level, option, &value, sizeof value);
}

// So that a sender whose machine has vanished gives up its place, after a minute and a half of silence.
void probe_when_silent(Descriptor const& socket) {
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 6);
}

// Any web page can make a browser send a request to a port, with lines of its choice in the body. A line that
// is too long lacks its end.
bool is_http_request(std::string_view line, std::size_t longest_line) {
  std::size_t const version = line.rfind(" HTTP/");
  return line.size() > longest_line ? line.find(" /") == std::min(line.find(' '), longest_line)
                                    : version != std::string_view::npos && line.find(' ') < version;
}

Descriptor listen_on(std::string_view address) {
  std::size_t const colon = address.rfind(':');
  std::string host(address.substr(0, colon));
  std::string_view const digits = address.substr(colon + 1);
  std::uint16_t port = 0;
  if (std::from_chars(digits.begin(), digits.end(), port).ptr != digits.end() || port == 0 || host.empty() ||
      colon == std::string_view::npos) {
    throw UsageError(fmt::format("tcp://{}: write tcp://HOST:PORT, with a port from 1 to 65535", address));
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  addrinfo const wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (int const status = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    throw Error(fmt::format("cannot find the host: {}", ::gai_strerror(status)));
  }
  std::unique_ptr<addrinfo, void (*)(addrinfo*)> const owner(found, ::freeaddrinfo);
  // Of a name's addresses, the IPv4 one: senders to `localhost` mostly try that.
  addrinfo const* chosen = found;
  while (chosen->ai_family != AF_INET && chosen->ai_next != nullptr) chosen = chosen->ai_next;

  Descriptor listener(::socket(chosen->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (listener.number() < 0) throw_errno("cannot listen");
  set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  if (::bind(listener.number(), chosen->ai_addr, chosen->ai_addrlen) != 0 ||
      ::listen(listener.number(), SOMAXCONN) != 0) {
    throw_errno("cannot listen");
  }
  return listener;
}

class TcpLines final : public Lines {
 public:
  TcpLines(std::string_view address, std::size_t longest_line)
      : listener_(listen_on(address)), longest_line_(longest_line) {}

  Chunk next() override {
    std::vector<pollfd> watched;
    watched.reserve(senders_.size() + 1);
    for (auto const& [number, sender] : senders_) watched.push_back({sender.socket.number(), POLLIN, 0});
    if (senders_.size() < kMostSenders) watched.push_back({listener_.number(), POLLIN, 0});
    if (::poll(watched.data(), watched.size(), kPatienceMs) <= 0) return {};
    for (auto polled = watched.begin(); auto& [number, sender] : senders_)
      sender.ready = polled++->revents != 0;
    if (watched.size() > senders_.size() && watched.back().revents != 0) admit();

    auto const may_go = [&](auto const& entry) { return entry.second.ready && !yields(entry.second); };
    auto next = std::find_if(senders_.upper_bound(last_read_), senders_.end(), may_go);
    if (next == senders_.end()) next = std::ranges::find_if(senders_, may_go);
    return next == senders_.end() ? Chunk{} : receive(next);
  }

 private:
  using Number = std::uint64_t;  // counts connections, from 1
  struct Sender {
    Descriptor socket;
    LineBuffer buffer;
    std::map<Number, std::uint64_t> yields_until;  // an older one has given this many bytes
    std::uint64_t received = 0;
    bool ready = false;
    bool has_spoken = false;  // a whole line
  };
  using Senders = std::map<Number, Sender>;

  [[nodiscard]] bool yields(Sender const& sender) const {
    return std::ranges::any_of(sender.yields_until, [&](auto const& entry) {
      auto const older = senders_.find(entry.first);
      return older != senders_.end() && older->second.ready && older->second.received < entry.second;
    });
  }

  void admit() {
    Descriptor socket(::accept4(listener_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket.number() < 0) {
      if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) throw_errno("cannot accept a sender");
      return;  // the sender has left already
    }
    probe_when_silent(socket);
    Sender sender{std::move(socket), LineBuffer(longest_line_)};
    for (auto const& [number, older] : senders_) {
      int unread = 0;
      ::ioctl(older.socket.number(), FIONREAD, &unread);
      sender.yields_until[number] = older.received + unread + kMostUnsent;
    }
    senders_.emplace(++admitted_, std::move(sender));
  }

  Chunk receive(Senders::iterator entry) {
    auto& [number, sender] = *entry;
    last_read_ = number;
    std::span<char> const room = sender.buffer.room();
    ssize_t const got = ::recv(sender.socket.number(), room.data(), room.size(), 0);
    if (got > 0) {
      sender.received += got;
      std::string_view const lines = sender.buffer.add(got);
      std::string_view rest = lines.substr(std::min(lines.find_first_not_of("\r\n"), lines.size()));
      if (rest.empty() || std::exchange(sender.has_spoken, true) ||
          !is_http_request(take_line(rest), longest_line_))
        return {lines};
      senders_.erase(entry);
      return {.notice =
                  "a sender spoke HTTP, as a web page could make a browser do; nothing is taken from such a "
                  "connection"};
    }
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) return {};
    cut_off_ = sender.buffer.rest();
    senders_.erase(entry);
    return {.cut_off = cut_off_};
  }

  Descriptor listener_;
  std::size_t longest_line_;
  Senders senders_;
  Number admitted_ = 0;
  Number last_read_ = 0;
  std::string cut_off_;
};

}  // namespace

std::unique_ptr<Lines> listen_for_lines(std::string_view address, std::size_t longest_line) {
  return std::make_unique<TcpLines>(address, longest_line);
}

}  // namespace freshet
