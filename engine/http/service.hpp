// --http: rank 0 serves, and every rank helps to answer. See docs/http.md.
#pragma once

#include <optional>

#include "engine/http/queries.hpp"
#include "engine/http/server.hpp"
#include "engine/http/status.hpp"

namespace freshet {

class HttpService {
 public:
  // Collective.
  HttpService(Group& group, std::string const& address, std::vector<std::string> labels, Store const& store,
              Control& control);

  // Empty on the other ranks.
  [[nodiscard]] std::string address() const { return server_ ? server_->address() : ""; }
  RunStatus& status() { return status_; }
  Queries& queries() { return queries_; }

 private:
  // What rank 0 can answer by itself, or else what to ask of all.
  using Routed = std::variant<HttpReply, Question>;
  [[nodiscard]] Routed route(HttpRequest const& request) const;
  [[nodiscard]] Routed ask_analysis(std::string const& label, Question question) const;

  std::vector<std::string> labels_;
  RunStatus status_;
  Queries queries_;
  std::optional<HttpServer> server_;
};

}  // namespace freshet
