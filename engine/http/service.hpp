// --http: rank 0 serves, and every rank helps to answer. See docs/http.md.
#pragma once

#include <optional>

#include "engine/control/requests.hpp"
#include "engine/http/hosts.hpp"
#include "engine/http/live_page.hpp"
#include "engine/http/queries.hpp"
#include "engine/http/recent_alerts.hpp"
#include "engine/http/server.hpp"
#include "engine/http/status.hpp"
#include "engine/http/token.hpp"
#include "io/speller.hpp"

namespace freshet {

class HttpService {
 public:
  // Collective. `keeper` is rank 0's, if it has one.
  HttpService(Group& group, RunOptions const& options, Directory const& analyses, Requests& requests,
              Generations const& stores, Control const& control, AlertKeeper* keeper);
  ~HttpService();

  // Empty on the other ranks.
  [[nodiscard]] std::string address() const { return server_ ? server_->address() : ""; }
  void note(Event const& event);
  void note_failure(std::string const& message) { page_.note_failure(message); }
  RecentAlerts& recent_alerts() { return alerts_; }
  Queries& queries() { return queries_; }

 private:
  // What rank 0 can answer by itself, or else what to ask of all, or to have done.
  using Routed = std::variant<HttpReply, Question, Request>;
  void handle(HttpRequest const& request, Respond respond);
  [[nodiscard]] Routed route(HttpRequest const& request) const;
  [[nodiscard]] Routed route_change(HttpRequest const& request) const;
  [[nodiscard]] Routed route_analysis(HttpRequest const& request) const;
  [[nodiscard]] HttpReply list_open(std::string const& label, HttpRequest const& request) const;
  [[nodiscard]] std::optional<std::string> name_in(HttpRequest const& request, std::string const& key) const;
  [[nodiscard]] Routed ask_analysis(Question question) const;

  KnownHosts hosts_;
  Speller speller_;
  Directory const& analyses_;
  Requests& requests_;
  std::optional<Token> token_;
  RunStatus status_;
  RecentAlerts alerts_;
  OpenSets sets_;
  LivePage page_;
  Queries queries_;
  std::optional<HttpServer> server_;
};

}  // namespace freshet
