// An HTTP server, on a thread of its own. No client can hold it up, or make it grow.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/http/reply.hpp"

namespace freshet {

class HttpServer {
 public:
  // Must not wait. It responds once, then or later and from any thread, while the server lasts.
  using Handler = std::function<void(HttpRequest const&, Respond)>;

  // Listens on [HOST:]PORT. Port 0 is any free one. Throws UsageError or Error.
  HttpServer(std::string const& address, Handler handler);
  // Sends the replies to requests that are ready, and waits a second at most for clients to take them.
  ~HttpServer();

  // HOST:PORT, with the port that it got.
  [[nodiscard]] std::string const& address() const { return address_; }

 private:
  class Listener;

  std::unique_ptr<Listener> listener_;
  std::string address_;
};

}  // namespace freshet
