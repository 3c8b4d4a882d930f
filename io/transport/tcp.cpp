// Lines from TCP senders. Nothing is read until it is asked for, so TCP itself slows a fast sender.
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <vector>

#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "io/transport/lines.hpp"

namespace freshet {
namespace {

constexpr std::size_t kMostSenders = 256;  // further ones wait in the listener's queue

void switch_on(Descriptor const& socket, int option) {
  int const on = 1;
  ::setsockopt(socket.number(), SOL_SOCKET, option, &on, sizeof on);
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
  switch_on(listener, SO_REUSEADDR);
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
    for (Sender const& sender : senders_) watched.push_back({sender.socket.number(), POLLIN, 0});
    if (senders_.size() < kMostSenders) watched.push_back({listener_.number(), POLLIN, 0});
    if (::poll(watched.data(), watched.size(), kPatienceMs) <= 0) return {};
    // The oldest first, so that the lines of a sender who reconnects stay in order.
    auto const ready = std::ranges::find_if(watched, [](pollfd const& one) { return one.revents != 0; });
    if (ready->fd != listener_.number()) return receive(senders_.begin() + (ready - watched.begin()));
    admit();
    return {};
  }

 private:
  struct Sender {
    Descriptor socket;
    LineBuffer buffer;
  };

  void admit() {
    Descriptor socket(::accept4(listener_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket.number() < 0) {
      if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) throw_errno("cannot accept a sender");
      return;  // the sender has left already
    }
    switch_on(socket, SO_KEEPALIVE);  // so that one whose machine died gives up its place
    senders_.push_back({std::move(socket), LineBuffer(longest_line_)});
  }

  Chunk receive(std::vector<Sender>::iterator sender) {
    std::span<char> const room = sender->buffer.room();
    ssize_t const got = ::recv(sender->socket.number(), room.data(), room.size(), 0);
    if (got > 0) return {sender->buffer.add(got)};
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) return {};
    bool const cut_off = !sender->buffer.rest().empty();
    senders_.erase(sender);
    return {.cut_off = cut_off};
  }

  Descriptor listener_;
  std::size_t longest_line_;
  std::vector<Sender> senders_;  // in the order in which they connected
};

}  // namespace

std::unique_ptr<Lines> listen_for_lines(std::string_view address, std::size_t longest_line) {
  return std::make_unique<TcpLines>(address, longest_line);
}

}  // namespace freshet
