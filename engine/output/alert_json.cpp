#include "engine/output/alert_json.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include <fmt/compile.h>

#include <freshet/error.hpp>

#include "engine/output/json_line.hpp"

namespace freshet {
namespace {

class LineWriter {
 public:
  explicit LineWriter(std::string& lines) : lines_(lines) {}

  // `before` is all of the line's own text since the last value.
  template <class T>
  void add(std::string_view before, T const& value) {
    lines_ += before;
    put(value);
  }

 private:
  void put(bool flag) { lines_ += flag ? "true" : "false"; }
  void put(std::integral auto count) { put_number(count); }
  void put(double real) {
    if (!std::isfinite(real)) return void(lines_ += "null");
    std::size_t const start = lines_.size();
    put_number(real);
    if (lines_.find_first_of(".e", start) == std::string::npos) lines_ += ".0";
  }
  void put(std::string const& text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
      (lines_ += '"').append(text) += '"';
    } else {
      (lines_ += line_of(text)).pop_back();
    }
  }
  void put(std::optional<double> real) { put(real.value_or(std::nan(""))); }
  void put(Fact const& field) {
    auto const* const text = std::get_if<std::string>(&field);
    text != nullptr && text->empty() ? put(std::nan(""))
                                     : std::visit([&](auto const& value) { put(value); }, field);
  }
  template <class T>
  void put(std::vector<T> const& items) {
    lines_ += '[';
    for (T const& item : items) add(&item == items.data() ? "" : ",", item);
    lines_ += ']';
  }
  void put_number(auto value) {
    std::array<char, 32> digits{};
    lines_.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
  }

  std::string& lines_;
};

// In ISO 8601 and UTC, to the microsecond. Null unless its year has four digits.
void append_date(std::optional<double> clock, std::string& lines) {
  using namespace std::chrono;
  constexpr double kYear1 = -62'135'596'800;
  constexpr double kYear10000 = 253'402'300'800;
  if (!clock || !(*clock >= kYear1 && *clock < kYear10000 - 1)) return void(lines += "null");
  auto const [whole, fraction] = [&] {
    auto const micros = std::llround(1e6 * (*clock - std::floor(*clock)));
    return std::pair(std::llround(std::floor(*clock)) + micros / 1'000'000, micros % 1'000'000);
  }();
  thread_local std::optional<std::int64_t> spelled;  // alerts come in runs with one second
  thread_local std::string spelling;
  if (std::exchange(spelled, whole) != whole) {
    sys_seconds const instant{seconds(whole)};
    year_month_day const day(floor<days>(instant));
    hh_mm_ss const time(instant - floor<days>(instant));
    spelling = fmt::format("\"{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", int{day.year()}, unsigned{day.month()},
                           unsigned{day.day()}, time.hours().count(), time.minutes().count(),
                           time.seconds().count());
  }
  lines += spelling;
  if (fraction > 0)
    (lines += '.').append(fmt::format_int(1'000'000 + fraction).data() + 1, fraction % 1000 == 0 ? 3 : 6);
  lines += "Z\"";
}

Fact fact_from(nlohmann::ordered_json const& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (value.is_number()) return value.get<double>();
  if (value.is_array()) return value.get<std::vector<std::string>>();
  return value.is_null() ? "" : value.get<std::string>();
}

std::optional<double> real_from(nlohmann::ordered_json const& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

}  // namespace

std::string AlertEvent::id() const {
  std::string text;
  id_of(*this).append_to(text);
  return text;
}

void append_quoted(std::string const& text, std::string& lines) { LineWriter(lines).add("", text); }

AlertEvent alert_from(Spool::Entry const& entry) try {
  using Json = nlohmann::ordered_json;
  Json const json = Json::parse(entry.event);
  AlertEvent alert{.analysis = json.at("analysis"),
                   .vertex = json.at("vertex"),
                   .reaches = true,
                   .initial = json.at("initial"),
                   .position = entry.id.position,
                   .latency = json.at("latency"),
                   .clock = real_from(json.at("clock")),
                   .path = json.value("path", std::vector<std::string>()),
                   .details = {{}, Json::parse(entry.words)},
                   .digest = entry.id.digest};
  alert.is_about_target = alert.initial
                              ? json.contains("reaches") && json.value("via", Json()) == alert.vertex
                              : !entry.is_for_destinations;
  for (Json const& time : json.value("times", Json())) alert.times.push_back(real_from(time));
  for (Json const& weight : json.value("weights", Json())) alert.weights.push_back(weight);
  for (auto own = std::next(json.find("vertex")); own != json.end() && own.key() != "initial"; ++own) {
    alert.details.fields.emplace_back(own.key(), fact_from(*own));
    if (own->is_boolean()) alert.reaches = *own;
  }
  if (alert.reaches) alert.via = alert.path.size() > 1 ? alert.path[1] : alert.vertex;
  if (json.contains("via") && json["via"].is_string()) alert.via = json["via"];
  return alert;
} catch (nlohmann::json::exception const& error) {
  throw Error(fmt::format("an alert in the checkpoint's folder is damaged: {}", error.what()));
}

void append_alert(AlertEvent const& alert, std::string& lines) {
  LineWriter line(lines);
  line.add(R"({"event":"alert","analysis":)", alert.analysis);
  line.add(R"(,"vertex":)", alert.vertex);
  for (auto const& [name, field] : alert.details.fields) line.add(",", name), line.add(":", field);
  line.add(R"(,"initial":)", alert.initial);
  line.add(R"(,"position":)", number(alert.position));
  line.add(R"(,"latency":)", alert.latency);
  line.add(R"(,"clock":)", alert.clock);
  append_date(alert.clock, lines += R"(,"date":)");
  id_of(alert).append_to(lines += R"(,"id":")");
  lines += '"';
  if (!alert.path.empty()) line.add(R"(,"path":)", alert.path), line.add(R"(,"times":)", alert.times);
  if (!alert.weights.empty()) line.add(R"(,"weights":)", alert.weights);
  lines += "}\n";
}

}  // namespace freshet
