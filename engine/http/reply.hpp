// Requests and replies, free of the server's library.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace freshet {

inline constexpr std::size_t kLongestBody = 16 << 10;

struct HttpRequest {
  // From `/path?name=value&...`.
  static HttpRequest of(std::string_view target);

  enum class Method { get, post, remove, other };

  std::string path;  // decoded
  std::multimap<std::string, std::string> parameters;
  Method method = Method::get;
  std::string host;
  std::string authorization;
  std::optional<std::string> body;  // of a POST, unless it is longer than kLongestBody
};

struct HttpReply {
  enum Status {
    kOk = 200,
    kCreated = 201,
    kBadRequest = 400,
    kUnauthorized = 401,
    kForbidden = 403,
    kNotFound = 404,
    kNotAllowed = 405,
    kTooLong = 431,
    kUnavailable = 503
  };

  static HttpReply json(nlohmann::ordered_json const& body, Status status = kOk);
  static HttpReply error(Status status, std::string const& message);

  Status status = kOk;
  std::string type;
  std::string body;
};

using Respond = std::function<void(HttpReply)>;

}  // namespace freshet
