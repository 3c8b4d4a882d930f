// Requests and replies, free of the server's library.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace freshet {

struct HttpRequest {
  // From `/path?name=value&...`.
  static HttpRequest of(std::string_view target);

  std::string path;  // decoded
  std::multimap<std::string, std::string> parameters;
};

struct HttpReply {
  enum Status {
    kOk = 200,
    kBadRequest = 400,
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
