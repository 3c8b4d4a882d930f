// A read-only HTTP server, on threads of its own.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>
#include <thread>

#include "engine/http/reply.hpp"

namespace freshet {

class HttpServer {
 public:
  using Handler = std::function<HttpReply(HttpRequest const&)>;

  // Listens on [HOST:]PORT. Port 0 is any free one. Throws UsageError or Error.
  HttpServer(std::string const& address, Handler handler);
  // Waits for calls of the handler, but not for slow clients.
  ~HttpServer();

  // HOST:PORT, with the port that it got.
  [[nodiscard]] std::string const& address() const { return address_; }

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
  std::string address_;
  std::future<void> ended_;
  std::thread thread_;
};

}  // namespace freshet
