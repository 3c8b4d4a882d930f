#include "engine/http/service.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace freshet {
namespace {

std::optional<std::string> parameter(HttpRequest const& request, std::string const& name) {
  auto const found = request.parameters.find(name);
  return found == request.parameters.end() ? std::nullopt : std::optional(found->second);
}

// Takes `/word` off the front of a path.
std::string take_step(std::string_view& path) {
  if (path.empty()) return {};
  std::string step(path.substr(1, path.find('/', 1) - 1));
  path.remove_prefix(1 + step.size());
  return step;
}

}  // namespace

HttpService::HttpService(Group& group, std::string const& address, std::vector<std::string> labels,
                         Store const& store, Control& control)
    : labels_(std::move(labels)), status_(control), queries_(group.duplicate(), store, control) {
  if (!group.is_root()) return;
  server_.emplace(address, [this](HttpRequest const& request, Respond respond) {
    Routed routed = route(request);
    if (auto* const reply = std::get_if<HttpReply>(&routed)) return respond(std::move(*reply));
    queries_.ask(std::get<Question>(std::move(routed)), std::move(respond));
  });
}

HttpService::Routed HttpService::route(HttpRequest const& request) const {
  if (request.path == "/status") return status_.status();
  if (request.path == "/metrics") return status_.metrics();
  if (request.path == "/reach") {
    auto const from = parameter(request, "from");
    auto const to = parameter(request, "to");
    if (!from || !to) return HttpReply::error(HttpReply::kBadRequest, "write /reach?from=NAME&to=NAME");
    return Question{{Question::Kind::reach}, *from, *to};
  }
  std::string_view rest = request.path;
  std::string const what = take_step(rest);
  std::string const label = take_step(rest);
  if (what == "vertex" && rest.size() > 1) {
    return ask_analysis(label, {{Question::Kind::vertex}, std::string(rest.substr(1))});
  }
  if (what == "top" && rest.empty()) {
    auto const count = parse_count(parameter(request, "k").value_or("10"));
    if (!count || *count > kMostRowsAsked) {
      return HttpReply::error(HttpReply::kBadRequest,
                              fmt::format("k must be a whole number up to {}", kMostRowsAsked));
    }
    return ask_analysis(label, {{.kind = Question::Kind::top, .count = *count}});
  }
  return HttpReply::error(
      HttpReply::kNotFound,
      "there are /status, /metrics, /top/LABEL?k=10, /vertex/LABEL/NAME and /reach?from=A&to=B");
}

HttpService::Routed HttpService::ask_analysis(std::string const& label, Question question) const {
  question.head.analysis = std::ranges::find(labels_, label) - labels_.begin();
  if (question.head.analysis < labels_.size()) return question;
  return HttpReply::error(HttpReply::kNotFound, fmt::format("no analysis is called '{}'; this run has [{}]",
                                                            label, fmt::join(labels_, ", ")));
}

}  // namespace freshet
