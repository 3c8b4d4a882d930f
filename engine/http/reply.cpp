#include "engine/http/reply.hpp"

#include <nlohmann/json.hpp>

namespace freshet {

HttpReply HttpReply::json(nlohmann::ordered_json const& body, Status status) {
  return {status, "application/json",
          body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n'};
}

HttpReply HttpReply::error(Status status, std::string const& message) {
  return json({{"error", message}}, status);
}

}  // namespace freshet
