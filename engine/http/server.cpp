#include "engine/http/server.hpp"

#include <algorithm>
#include <chrono>
#include <list>
#include <thread>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

#include "engine/http/question_socket.hpp"

namespace freshet {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

constexpr std::size_t kMostClients = 256;
constexpr std::ptrdiff_t kMostSockets = 64;  // among them
// Room for two names of the greatest length, percent-encoded.
constexpr std::uint32_t kLongestHead = 32 << 10;
constexpr auto kTimeToAsk = 5s;
constexpr auto kTimeToListen = 30s;
constexpr auto kTimeAtEnd = 1s;

HttpRequest::Method method_of(http::verb verb) {
  using enum HttpRequest::Method;
  if (verb == http::verb::get || verb == http::verb::head) return get;
  return verb == http::verb::post ? post : verb == http::verb::delete_ ? remove : other;
}

// One request and its reply or WebSocket. All but the Respond that it hands out runs on the server's thread.
class Client : public std::enable_shared_from_this<Client> {
 public:
  using List = std::list<std::weak_ptr<Client>>;

  Client(tcp::socket socket, HttpServer::Handler const& handler, List const& all)
      : socket_(std::move(socket)), deadline_(socket_.get_executor()), handler_(handler), all_(all) {
    parser_.header_limit(kLongestHead);
    parser_.body_limit(~std::uint64_t{0});  // until the head is read
  }

  void read() {
    allow(kTimeToAsk);
    http::async_read_header(
        socket_, buffer_, parser_,
        [self = shared_from_this()](error_code error, std::size_t) { self->take_head(error); });
  }

  // Whether it waits for the client, and not for a reply.
  [[nodiscard]] bool is_idle() const { return socket_.is_open() && !asking_; }
  [[nodiscard]] bool is_writing() const { return writing_; }
  void drop() {
    error_code ignored;
    socket_.close(ignored);
  }

 private:
  void allow(std::chrono::seconds time) {
    deadline_.expires_after(time);
    deadline_.async_wait([client = weak_from_this()](error_code cancelled) {
      if (auto const self = client.lock(); self && !cancelled) self->drop();
    });
  }

  void take_head(error_code error) {
    if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      return write(HttpReply::error(
          HttpReply::kTooLong, fmt::format("a request's line and headers may take {} bytes", kLongestHead)));
    }
    if (error) return write(HttpReply::error(HttpReply::kBadRequest, "this is not an HTTP request"));
    if (parser_.get().method() != http::verb::post || parser_.content_length().value_or(0) > kLongestBody)
      return answer(false);
    parser_.body_limit(kLongestBody);
    http::async_read(socket_, buffer_, parser_, [self = shared_from_this()](error_code failure, std::size_t) {
      if (!failure || failure == http::error::body_limit) return self->answer(!failure);
      self->write(HttpReply::error(HttpReply::kBadRequest, "the request's body is cut off"));
    });
  }

  // What the handler would refuse gets no WebSocket either.
  void take_reply(HttpReply const& reply) {
    if (reply.status != HttpReply::kOk) return write(reply);
    boost::beast::websocket::is_upgrade(parser_.get()) ? upgrade() : write(reply);
  }

  // It stays `asking_`, and keeps its place until its last question has been answered.
  void upgrade() {
    auto const is_socket = [](std::weak_ptr<Client> const& entry) {
      auto const client = entry.lock();
      return client && client->is_socket_;
    };
    if (!QuestionSocket::is_from_own_page(parser_.get()))
      return write(HttpReply::error(HttpReply::kForbidden, "only this server's page may open a WebSocket"));
    if (std::ranges::count_if(all_, is_socket) >= kMostSockets)
      return write(HttpReply::error(HttpReply::kUnavailable,
                                    fmt::format("{} WebSockets are open already", kMostSockets)));
    is_socket_ = true;
    std::make_shared<QuestionSocket>(std::shared_ptr<tcp::socket>(shared_from_this(), &socket_), handler_)
        ->accept(parser_.get(), kTimeToListen, kLongestHead);
  }

  void answer(bool has_body) {
    auto const& message = parser_.get();
    HttpRequest request = HttpRequest::of({message.target().data(), message.target().size()});
    request.method = method_of(message.method());
    request.host = std::string(message[http::field::host]);
    request.authorization = std::string(message[http::field::authorization]);
    if (has_body) request.body = message.body();
    deadline_.cancel();
    asking_ = true;
    handler_(request, [self = shared_from_this()](HttpReply reply) mutable {
      auto const executor = self->socket_.get_executor();
      asio::post(executor,
                 [client = std::move(self), ready = std::move(reply)] { client->take_reply(ready); });
    });
  }

  void write(HttpReply const& reply) {
    asking_ = false;
    writing_ = true;
    response_.result(reply.status);
    response_.keep_alive(false);
    response_.set(http::field::content_type, reply.type);
    if (reply.status == HttpReply::kUnauthorized) response_.set(http::field::www_authenticate, "Bearer");
    response_.content_length(reply.body.size());
    if (parser_.get().method() != http::verb::head) response_.body() = reply.body;
    allow(kTimeToListen);
    http::async_write(socket_, response_, [self = shared_from_this()](error_code error, std::size_t) {
      self->writing_ = false;
      self->socket_.shutdown(tcp::socket::shutdown_send, error);
      self->allow(kTimeToAsk);
      self->drain();
    });
  }

  // Closing with bytes unread would reset the connection, and could take the reply with it.
  void drain() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(kLongestHead),
                            [self = shared_from_this()](error_code error, std::size_t) {
                              if (!error) self->drain();
                            });
  }

  tcp::socket socket_;
  asio::steady_timer deadline_;
  HttpServer::Handler const& handler_;
  List const& all_;
  boost::beast::flat_buffer buffer_{2 * kLongestHead};
  http::request_parser<http::string_body> parser_;
  http::response<http::string_body> response_;
  bool asking_ = false;
  bool writing_ = false;
  bool is_socket_ = false;
};

}  // namespace

class HttpServer::Listener {
 public:
  Listener(std::string const& host, std::string const& port, Handler handler)
      : handler_(std::move(handler)), acceptor_(context_, resolve(host, port)) {
    port_ = acceptor_.local_endpoint().port();
    accept();
    thread_ = std::thread([this] { serve(); });
  }

  ~Listener() {
    asio::post(context_, [this] {
      stop_by(std::chrono::steady_clock::now() + kTimeAtEnd);
    });  // behind the replies that are ready
    thread_.join();
  }

  [[nodiscard]] int port() const { return port_; }

 private:
  // Of a name's addresses, the IPv4 one: clients of `localhost` mostly try that.
  tcp::endpoint resolve(std::string const& host, std::string const& port) {
    auto const found = tcp::resolver(context_).resolve(host, port, tcp::resolver::numeric_service);
    auto const v4 = std::find_if(found.begin(), found.end(),
                                 [](auto const& one) { return one.endpoint().address().is_v4(); });
    return (v4 != found.end() ? v4 : found.begin())->endpoint();
  }

  void serve() {
    while (!context_.stopped()) {
      try {
        context_.run();
      } catch (std::exception const&) {  // no memory for one client, who is dropped
      }
    }
  }

  // A page's last news may be more than its socket takes at once.
  void stop_by(std::chrono::steady_clock::time_point deadline) {
    auto const is_writing = [](std::weak_ptr<Client> const& entry) {
      auto const client = entry.lock();
      return client && client->is_writing();
    };
    if (std::ranges::none_of(clients_, is_writing) || std::chrono::steady_clock::now() > deadline)
      return context_.stop();
    ending_.expires_after(2ms);
    ending_.async_wait([this, deadline](error_code) { stop_by(deadline); });
  }

  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (error) {  // out of descriptors, most likely
        pause_.expires_after(100ms);
        return pause_.async_wait([this](error_code) { accept(); });
      }
      accept();
      if (!make_room()) return;
      auto const client = std::make_shared<Client>(std::move(socket), handler_, clients_);
      clients_.push_back(client);
      client->read();
    });
  }

  // At the limit, the client that has dawdled longest gives way.
  bool make_room() {
    clients_.remove_if([](std::weak_ptr<Client> const& client) { return client.expired(); });
    if (clients_.size() < kMostClients) return true;
    for (std::weak_ptr<Client> const& entry : clients_) {
      if (auto const client = entry.lock(); client && client->is_idle()) return client->drop(), true;
    }
    return false;
  }

  Handler handler_;
  asio::io_context context_;
  tcp::acceptor acceptor_;
  asio::steady_timer pause_{context_};
  asio::steady_timer ending_{context_};
  Client::List clients_;  // the oldest first
  int port_ = 0;
  std::thread thread_;
};

HttpServer::HttpServer(std::string const& address, Handler handler) {
  std::size_t const colon = address.rfind(':');
  std::string const host = colon == std::string::npos ? "127.0.0.1" : address.substr(0, colon);
  auto const port = parse_count(address.substr(colon + 1));
  if (host.empty() || !port || *port > 65535) {
    throw UsageError(fmt::format("--http {}: write PORT or HOST:PORT, with a port up to 65535", address));
  }
  std::string const bare =
      host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
  try {
    listener_ = std::make_unique<Listener>(bare, std::to_string(*port), std::move(handler));
  } catch (boost::system::system_error const& error) {
    throw Error(fmt::format("--http {}: cannot listen: {}", address, error.code().message()));
  }
  address_ = fmt::format("{}:{}", host, listener_->port());
}

HttpServer::~HttpServer() = default;

}  // namespace freshet
