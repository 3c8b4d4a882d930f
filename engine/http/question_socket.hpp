// A WebSocket that carries a page's GET requests. Firefox keeps 17 kB of each request until its user next
// does something, so a page that is left alone must not make one every second. Only server.cpp includes this.
//
// A question is `ID /path?parameters`, and its answer `ID BODY`. Answers come in any order.
#pragma once

#include <deque>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "engine/http/server.hpp"

namespace freshet {

// All but the Respond that it hands out runs on the server's thread.
class QuestionSocket : public std::enable_shared_from_this<QuestionSocket> {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  using Upgrade = boost::beast::http::request<boost::beast::http::string_body>;

  QuestionSocket(std::shared_ptr<Socket> socket, HttpServer::Handler const& handler)
      : socket_(std::move(socket)), stream_(*socket_), handler_(handler) {}

  // A browser lets any site read from a WebSocket, and only says which site that is.
  static bool is_from_own_page(Upgrade const& upgrade) {
    std::string const origin(upgrade[boost::beast::http::field::origin]);
    std::string const host(upgrade[boost::beast::http::field::host]);
    return origin == "http://" + host || origin == "https://" + host;
  }

  // It is closed after `patience` without a question.
  void accept(Upgrade const& upgrade, std::chrono::seconds patience, std::size_t longest_question) {
    host_ = std::string(upgrade[boost::beast::http::field::host]);
    ErrorCode ignored;
    socket_->set_option(boost::asio::ip::tcp::no_delay(true), ignored);
    stream_.set_option(boost::beast::websocket::stream_base::timeout{patience, patience, false});
    stream_.read_message_max(longest_question);
    stream_.auto_fragment(false);
    stream_.binary(true);
    stream_.async_accept(upgrade, [self = shared_from_this()](ErrorCode error) {
      if (!error) self->read();
    });
  }

 private:
  using ErrorCode = boost::system::error_code;
  static constexpr int kMostUnanswered = 8;

  void read() {
    stream_.async_read(question_, [self = shared_from_this()](ErrorCode error, std::size_t) {
      if (!error) self->ask();
    });
  }

  void ask() {
    std::string const question = boost::beast::buffers_to_string(question_.data());
    question_.clear();
    std::string const id = question.substr(0, question.find(' ') + 1);
    HttpRequest request = HttpRequest::of(std::string_view(question).substr(id.size()));
    request.host = host_;
    if (++unanswered_ < kMostUnanswered) read();
    handler_(request, [self = shared_from_this(), id](HttpReply const& reply) mutable {
      auto const executor = self->socket_->get_executor();
      boost::asio::post(executor, [asker = std::move(self), answer = id + reply.body]() mutable {
        asker->answers_.push_back(std::move(answer));
        if (asker->answers_.size() == 1) asker->write();
      });
    });
  }

  void write() {
    stream_.async_write(boost::asio::buffer(answers_.front()),
                        [self = shared_from_this()](ErrorCode error, std::size_t) {
                          if (error) return;
                          self->answers_.pop_front();
                          if (!self->answers_.empty()) self->write();
                          if (self->unanswered_-- == kMostUnanswered) self->read();
                        });
  }

  std::shared_ptr<Socket> socket_;
  boost::beast::websocket::stream<Socket&, false> stream_;
  HttpServer::Handler const& handler_;
  std::string host_;
  boost::beast::flat_buffer question_;
  std::deque<std::string> answers_;  // the first is being written
  int unanswered_ = 0;
};

}  // namespace freshet
