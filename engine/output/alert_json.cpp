#include "engine/output/alert_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/compile.h>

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

}  // namespace

void append_alert(AlertEvent const& alert, std::string& lines) {
  LineWriter line(lines);
  line.add(R"({"event":"alert","analysis":)", alert.analysis);
  line.add(R"(,"vertex":)", alert.vertex);
  for (auto const& [name, field] : alert.details.fields) line.add(",", name), line.add(":", field);
  line.add(R"(,"initial":)", alert.initial);
  line.add(R"(,"position":)", number(alert.position));
  line.add(R"(,"latency":)", alert.latency);
  line.add(R"(,"clock":)", alert.clock);
  if (!alert.path.empty()) line.add(R"(,"path":)", alert.path), line.add(R"(,"times":)", alert.times);
  lines += "}\n";
}

}  // namespace freshet
