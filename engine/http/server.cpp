#include "engine/http/server.hpp"

#include <chrono>
#include <shared_mutex>

#include <fmt/core.h>
#include <httplib.h>

#include "base/error.hpp"
#include "base/keys.hpp"
#include "io/transport/bytes.hpp"

namespace freshet {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kClientsAtOnce = 16;
constexpr auto kPatienceWithClients = 2s;

}  // namespace

// What the server's threads hold on to, since a slow client can keep one beyond the run's end.
struct HttpServer::Shared {
  httplib::Server server;
  std::shared_mutex mutex;
  Handler handler;  // none once the run has ended

  HttpReply answer(httplib::Request const& request) {
    if (request.method != "GET" && request.method != "HEAD") {
      return HttpReply::error(HttpReply::kNotAllowed, "this server is read-only; use GET");
    }
    std::shared_lock const lock(mutex);
    return handler ? handler({request.path, request.params})
                   : HttpReply::error(HttpReply::kUnavailable, "the run has ended");
  }

  explicit Shared(Handler given) : handler(std::move(given)) {
    server.new_task_queue = [] { return new httplib::ThreadPool(kClientsAtOnce); };
    server.set_keep_alive_max_count(1).set_keep_alive_timeout(kPatienceWithClients.count());
    server.set_read_timeout(kPatienceWithClients).set_write_timeout(kPatienceWithClients);
    // The library's own choice, SO_REUSEPORT, would let two runs share a port unawares.
    server.set_socket_options([](int socket) {
      int const on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    server.set_pre_routing_handler([this](httplib::Request const& request, httplib::Response& response) {
      HttpReply const reply = answer(request);
      if (reply.status != HttpReply::kOk) response.status = reply.status;
      response.set_content(reply.body, reply.type);
      return httplib::Server::HandlerResponse::Handled;
    });
  }
};

HttpServer::HttpServer(std::string const& address, Handler handler)
    : shared_(std::make_shared<Shared>(std::move(handler))) {
  std::size_t const colon = address.rfind(':');
  std::string const host = colon == std::string::npos ? "127.0.0.1" : address.substr(0, colon);
  auto const wanted = parse_count(address.substr(colon + 1));
  if (host.empty() || !wanted || *wanted > 65535) {
    throw UsageError(fmt::format("--http {}: write PORT or HOST:PORT, with a port up to 65535", address));
  }
  std::string const bare =
      host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
  httplib::Server& server = shared_->server;
  int port = static_cast<int>(*wanted);
  errno = EADDRNOTAVAIL;  // stays if the host is unknown
  if (port == 0 ? (port = server.bind_to_any_port(bare)) < 0 : !server.bind_to_port(bare, port)) {
    throw_errno(fmt::format("--http {}: cannot listen", address));
  }
  address_ = fmt::format("{}:{}", host, port);

  std::packaged_task<void()> listen([shared = shared_] { shared->server.listen_after_bind(); });
  ended_ = listen.get_future();
  thread_ = std::thread(std::move(listen));
  // Until it runs, it could not be stopped.
  while (!server.is_running() && ended_.wait_for(1ms) == std::future_status::timeout) {
  }
}

HttpServer::~HttpServer() {
  shared_->server.stop();
  bool const ended = ended_.wait_for(500ms) == std::future_status::ready;
  ended ? thread_.join() : thread_.detach();
  std::lock_guard const lock(shared_->mutex);
  shared_->handler = nullptr;
}

}  // namespace freshet
