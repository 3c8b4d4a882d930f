#include "engine/http/service.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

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

std::optional<std::uint64_t> count_asked(HttpRequest const& request, std::string const& otherwise) {
  auto const count = parse_count(parameter(request, "k").value_or(otherwise));
  return count > kMostRowsAsked ? std::nullopt : count;
}

std::optional<std::uint64_t> number_in(HttpRequest const& request, std::string const& key) {
  return parse_count(parameter(request, key).value_or("0"));
}

HttpReply wrong_count() {
  return HttpReply::error(HttpReply::kBadRequest,
                          fmt::format("k must be a whole number up to {}", kMostRowsAsked));
}

HttpReply reply_to(Request::Kind kind, Request::Answer const& answer) {
  using enum Request::Answer::Kind;
  if (answer.kind != done) {
    return HttpReply::error(answer.kind == refused   ? HttpReply::kBadRequest
                            : answer.kind == unknown ? HttpReply::kNotFound
                                                     : HttpReply::kUnavailable,
                            answer.text);
  }
  return HttpReply::json({{"analysis", answer.text}, {"position", number(answer.position)}},
                         kind == Request::Kind::add ? HttpReply::kCreated : HttpReply::kOk);
}

}  // namespace

HttpService::HttpService(Group& group, RunOptions const& options, Directory const& analyses,
                         Requests& requests, Generations const& stores, Control const& control,
                         AlertKeeper* keeper)
    : hosts_(options),
      speller_(options.names),
      analyses_(analyses),
      requests_(requests),
      status_(control, analyses),
      page_(control, status_, alerts_, sets_),
      queries_(group.duplicate(), stores, analyses, control) {
  if (!group.is_root()) return;
  if (keeper != nullptr) alerts_.restore(*keeper);
  if (!options.http_token_file.empty()) token_.emplace(options.http_token_file);
  server_.emplace(options.http, [this](HttpRequest const& request, Respond respond) {
    handle(request, std::move(respond));
  });
}

HttpService::~HttpService() {
  try {
    page_.end();
  } catch (...) {  // the pages then find the server gone
  }
}

void HttpService::note(Event const& event) {
  sets_.note(event);
  alerts_.note(event);
  status_.note(event);
  page_.note(event);
}

void HttpService::handle(HttpRequest const& request, Respond respond) {
  if (!hosts_.has(request.host))
    return respond(HttpReply::error(HttpReply::kForbidden,
                                    "this server does not know that Host; --http-host NAME adds one"));
  if (request.method == HttpRequest::Method::get && request.path == "/timeline" &&
      parameter(request, "until") == "end")
    return page_.await_end(std::move(respond));
  // A browser logs any other status as an error.
  if (parameter(request, "status") == "200") {
    respond = [plainly = std::move(respond)](HttpReply reply) {
      reply.status = HttpReply::kOk;
      plainly(std::move(reply));
    };
  }
  Routed routed = request.method == HttpRequest::Method::get ? route(request) : route_change(request);
  if (auto* const reply = std::get_if<HttpReply>(&routed)) return respond(std::move(*reply));
  if (auto* const question = std::get_if<Question>(&routed))
    return queries_.ask(std::move(*question), std::move(respond));
  Request change = std::get<Request>(std::move(routed));
  change.answer = [kind = change.kind, respond = std::move(respond)](Request::Answer const& answer) {
    respond(reply_to(kind, answer));
  };
  requests_.push(std::move(change));
}

HttpService::Routed HttpService::route_change(HttpRequest const& request) const {
  constexpr std::string_view kOne = "/analyses/";
  bool const adds = request.method == HttpRequest::Method::post && request.path == "/analyses";
  bool const removes = request.method == HttpRequest::Method::remove && request.path.starts_with(kOne);
  if (!token_)
    return HttpReply::error(HttpReply::kNotAllowed,
                            "without --http-token-file this server is read-only; use GET");
  if (!adds && !removes)
    return HttpReply::error(HttpReply::kNotAllowed,
                            "besides GET there are POST /analyses and DELETE /analyses/LABEL");
  if (!token_->is_in(request.authorization)) {
    return HttpReply::error(HttpReply::kUnauthorized,
                            "send the line of --http-token-file, as Authorization: Bearer TOKEN");
  }
  if (removes) return Request{Request::Kind::remove, request.path.substr(kOne.size())};
  if (!request.body)
    return HttpReply::error(HttpReply::kBadRequest,
                            fmt::format("an analysis may take {} bytes", kLongestBody));
  return Request{Request::Kind::add, boost::trim_copy(*request.body)};
}

std::optional<std::string> HttpService::name_in(HttpRequest const& request, std::string const& key) const {
  auto const name = parameter(request, key);
  return name ? std::optional(speller_.spell_key(*name)) : std::nullopt;
}

HttpService::Routed HttpService::route(HttpRequest const& request) const {
  if (request.path == "/") return LivePage::page();
  if (request.path == "/timeline") return page_.timeline();
  if (request.path == "/status") return HttpReply::json(status_.describe());
  if (request.path == "/metrics") return status_.metrics();
  if (request.path == "/alerts" || request.path == "/news") {
    auto const count = count_asked(request, "100");
    auto const after = number_in(request, "after");
    if (!after) return HttpReply::error(HttpReply::kBadRequest, "after must be the number of an alert, or 0");
    if (!count) return wrong_count();
    if (request.path == "/news") return page_.news({number_in(request, "began").value_or(0), *after, *count});
    return alerts_.list(parameter(request, "after") ? after : std::nullopt, name_in(request, "vertex"),
                        *count);
  }
  if (request.path == "/reach") {
    auto const from = name_in(request, "from");
    auto const to = name_in(request, "to");
    if (!from || !to) return HttpReply::error(HttpReply::kBadRequest, "write /reach?from=NAME&to=NAME");
    return Question{
        .head = {.kind = Question::Kind::reach, .wants_values = parameter(request, "values") == "true"},
        .vertex = *from,
        .target = *to};
  }
  if (auto const name = name_in(request, "name"); request.path == "/vertex" && name)
    return Question{.head = {Question::Kind::edges}, .vertex = *name};
  return route_analysis(request);
}

HttpService::Routed HttpService::route_analysis(HttpRequest const& request) const {
  std::string_view rest = request.path;
  std::string const what = take_step(rest);
  std::string const label = take_step(rest);
  if (what == "vertex" && rest.size() > 1)
    return ask_analysis({{Question::Kind::vertex}, label, speller_.spell_key(rest.substr(1))});
  if (auto const name = name_in(request, "name"); what == "vertex" && rest.empty() && name)
    return ask_analysis({{Question::Kind::vertex}, label, *name});
  if (what == "top" && rest.empty()) {
    auto const count = count_asked(request, "10");
    return count ? ask_analysis({{Question::Kind::top, *count}, label}) : wrong_count();
  }
  if (what == "open" && rest.empty()) return list_open(label, request);
  return HttpReply::error(HttpReply::kNotFound,
                          "there are /, /status, /metrics, /alerts, /open/LABEL, /top/LABEL?k=10, "
                          "/vertex/LABEL/NAME, /vertex?name=NAME and /reach?from=A&to=B");
}

HttpReply HttpService::list_open(std::string const& label, HttpRequest const& request) const {
  auto const count = count_asked(request, "100");
  auto const skip = number_in(request, "skip");
  if (!count) return wrong_count();
  if (!skip) return HttpReply::error(HttpReply::kBadRequest, "skip must be a whole number");
  if (!analyses_.find(label).latest)
    return HttpReply::error(HttpReply::kNotFound, analyses_.describe_unknown(label));
  bool const has_result = status_.has_result(label);  // first, since the sets hear of it first
  auto const set = sets_.ready()[label];
  if (!set && !has_result)
    return HttpReply::error(HttpReply::kUnavailable, fmt::format("{} has no result yet", label));
  if (!set) {
    return HttpReply::error(HttpReply::kNotFound,
                            fmt::format("{} keeps no set; reach, bursts and degree:above=N do", label));
  }
  auto const vertex = name_in(request, "vertex");
  nlohmann::ordered_json json{{"analysis", label}};
  json.update(set->list(
      {*count, *skip, vertex.value_or(parameter(request, "search").value_or("")), vertex.has_value()}));
  return HttpReply::json(json);
}

HttpService::Routed HttpService::ask_analysis(Question question) const {
  if (analyses_.find(question.label).latest) return question;
  return HttpReply::error(HttpReply::kNotFound, analyses_.describe_unknown(question.label));
}

}  // namespace freshet
