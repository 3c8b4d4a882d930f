#include "engine/http/reply.hpp"

#include <charconv>

#include <nlohmann/json.hpp>

#include "engine/output/json_line.hpp"

namespace freshet {
namespace {

// Takes the text up to `separator`, and that too, off the front.
std::string_view take_until(std::string_view& text, char separator) {
  std::string_view const taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string percent_decoded(std::string_view text, char plus) {
  std::string decoded;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = 0;
    bool const escaped = text.size() >= 3 && text[0] == '%' &&
                         std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += escaped ? static_cast<char>(byte) : text[0] == '+' ? plus : text[0];
    if (escaped) text.remove_prefix(2);
  }
  return decoded;
}

}  // namespace

HttpRequest HttpRequest::of(std::string_view target) {
  target = take_until(target, '#');
  HttpRequest request{percent_decoded(take_until(target, '?'), '+')};
  while (!target.empty()) {
    std::string_view value = take_until(target, '&');
    std::string name = percent_decoded(take_until(value, '='), ' ');
    request.parameters.emplace(std::move(name), percent_decoded(value, ' '));
  }
  return request;
}

HttpReply HttpReply::json(nlohmann::ordered_json const& body, Status status) {
  return {status, "application/json", line_of(body)};
}

HttpReply HttpReply::error(Status status, std::string const& message) {
  return json({{"error", message}}, status);
}

}  // namespace freshet
