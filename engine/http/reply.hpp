// Requests and replies, free of the server's library.
#pragma once

#include <map>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace freshet {

struct HttpRequest {
  std::string path;  // decoded
  std::multimap<std::string, std::string> parameters;
};

struct HttpReply {
  enum Status { kOk = 200, kBadRequest = 400, kNotFound = 404, kNotAllowed = 405, kUnavailable = 503 };

  static HttpReply json(nlohmann::ordered_json const& body, Status status = kOk);
  static HttpReply error(Status status, std::string const& message);

  Status status = kOk;
  std::string type;
  std::string body;
};

}  // namespace freshet
