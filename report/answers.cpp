#include "report/answers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <map>
#include <span>
#include <unordered_map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <freshet/error.hpp>
#include <freshet/function_ref.hpp>

#include "io/formats/fields.hpp"
#include "io/output/csv.hpp"

namespace freshet::report {
namespace {

using Json = nlohmann::json;
using Cells = std::span<std::string_view const>;

constexpr std::size_t kLeadersOfRound = 5;
constexpr std::size_t kLeadersDrawn = 8;
constexpr std::size_t kMostRoundsDrawn = 500;
constexpr std::size_t kMostRowsKept = 2'000'000;  // of all those rounds
constexpr std::size_t kLargestNamed = 5;

class ResultFile {
 public:
  explicit ResultFile(std::string path) : path_(std::move(path)), file_(path_) {
    if (next()) header.assign(fields_.all.begin(), fields_.all.end());
  }

  // Reads a row. A last line that was cut off is none.
  bool next() {
    line_.clear();
    for (std::string more; line_.empty() || !fields_.split(line_, ','); ++number_) {
      if (!std::getline(file_, more) || file_.eof()) return false;
      (line_ += line_.empty() ? "" : "\n") += more;  // a quoted name may hold line ends
    }
    if (!header.empty() && fields_.all.size() != header.size())
      throw Error(fmt::format("{}:{}: the line does not fit the header", path_, number_));
    std::ranges::transform(fields_.all, fields_.all.begin(), unmarked);
    return true;
  }
  [[nodiscard]] Cells row() const { return fields_.all; }

  std::vector<std::string> header;

 private:
  std::string path_;
  std::ifstream file_;
  std::string line_;
  std::uint64_t number_ = 0;
  Fields fields_;
};

// The highest few. Of equals, the first by name.
template <class Value>
class Highest {
 public:
  explicit Highest(std::size_t most) : most_(most) {}

  void add(std::string_view name, Value value) {
    auto const is_before = [&](auto const& other) {
      return other.second > value || (other.second == value && other.first < name);
    };
    auto const place = std::ranges::partition_point(all, is_before);
    if (place == all.end() && all.size() == most_) return;
    all.emplace(place, name, value);
    if (all.size() > most_) all.pop_back();
  }

  std::vector<std::pair<std::string, Value>> all;

 private:
  std::size_t most_;
};

struct PastRound {
  using Row = std::pair<std::string, double>;

  // Puts so many of the highest first, and returns them. Equals go by name.
  std::span<Row> highest(std::size_t count) {
    auto const end = rows.begin() + static_cast<std::ptrdiff_t>(std::min(count, rows.size()));
    std::ranges::partial_sort(rows, end, [](Row const& a, Row const& b) {
      return std::tie(b.second, a.first) < std::tie(a.second, b.first);
    });
    return {rows.begin(), end};
  }

  std::string key;  // a resume numbers its rounds from 0 again
  std::uint64_t position = 0;
  std::optional<double> clock;
  std::vector<Row> rows{};
};

enum HistoryColumn { kRound, kFirst, kLast, kClock, kVertex, kValue, kId };

// With `by_id`, that column has communities, and a round's rows are their sizes.
void for_each_round(std::string const& path, std::size_t column, bool by_id,
                    FunctionRef<void(PastRound&)> take) {
  std::optional<PastRound> round;
  std::unordered_map<std::string, double> sizes;
  auto const finish = [&] {
    if (!round) return;
    for (auto const& size : std::exchange(sizes, {})) round->rows.emplace_back(size);
    take(*round);
  };
  for (ResultFile file(path); file.next();) {
    Cells const row = file.row();
    std::string_view const key(row[kRound].begin(), row[kFirst].end());
    if (!round || round->key != key) {
      finish();
      round = PastRound{std::string(key), as_count(row[kFirst]).value_or(0), as_number(row[kClock])};
    }
    if (!by_id) round->rows.emplace_back(row[kVertex], as_number(row[column]).value_or(0));
    if (by_id && !row[column].empty()) ++sizes[std::string(row[column])];
  }
  finish();
}

// Each name once, so that rows can give a number.
class NumberedNames {
 public:
  std::size_t number_of(std::string const& name) {
    auto const [place, is_new] = numbers_.try_emplace(name, all.size());
    if (is_new) all.push_back(name);
    return place->second;
  }

  std::vector<std::string> all;

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
};

// The `most` highest rows, and those of the vertices that are drawn.
Json describe(PastRound& round, std::size_t most, std::span<std::string const> drawn, NumberedNames& names) {
  constexpr double kLeastWhole = 1e6;
  Json json{{"position", round.position},
            {"clock", round.clock ? Json(*round.clock) : Json()},
            {"who", Json::array()},
            {"values", Json::array()}};
  if (round.rows.size() > most) json["kept"] = most;
  round.highest(most);
  for (std::size_t at = 0; auto const& [name, value] : round.rows) {
    if (at++ >= most && std::ranges::count(drawn, name) == 0) continue;
    json["who"].push_back(names.number_of(name));
    json["values"].push_back(
        std::abs(value) < kLeastWhole ? as_number(fmt::format("{:.8g}", value)).value_or(0) : value);
  }
  return json;
}

bool names_group(std::string const& column) { return column == "component" || column == "community"; }

}  // namespace

Json leaders_over_time(std::string const& path, bool has_all_rows, std::string const& side) {
  std::vector<std::string> const header = ResultFile(path).header;
  bool const by_id =
      has_all_rows && header.size() > kId && header[kValue] == "community" && header[kId] == "id";
  if (header.size() <= kValue || header[kVertex] != "vertex" || (names_group(header[kValue]) && !by_id))
    return nullptr;
  std::size_t const column = by_id || (header.size() > kId && header[kId] == side) ? kId : kValue;
  std::unordered_map<std::string, std::size_t> points;
  std::size_t rounds = 0;
  std::size_t rows = 0;
  for_each_round(path, column, by_id, [&](PastRound& round) {
    ++rounds;
    rows += round.rows.size();
    for (std::size_t worth = kLeadersOfRound; auto const& [name, value] : round.highest(kLeadersOfRound))
      points[name] += worth--;
  });
  if (rounds == 0) return nullptr;
  Highest<std::size_t> best(kLeadersDrawn);
  for (auto const& [name, count] : points) best.add(name, count);
  NumberedNames names;
  for (auto const& [name, count] : best.all) names.number_of(name);
  std::vector<std::string> const drawn = names.all;

  Json history{{"column", by_id ? "size" : header[column]},
               {"by_id", by_id},
               {"drawn", drawn.size()},
               {"count", rounds},
               {"rounds", Json::array()}};
  std::size_t const stride = (rounds - 1) / kMostRoundsDrawn + 1;
  std::size_t const most = rows <= kMostRowsKept ? rows : kMostRowsKept / ((rounds - 1) / stride + 1);
  for_each_round(path, column, by_id, [&](PastRound& round) {
    if (rounds == 0 || --rounds % stride != 0) return;  // so the last is among them
    history["rounds"].push_back(describe(round, most, drawn, names));
  });
  history["names"] = std::move(names.all);
  return history;
}

Json group_sizes(std::string const& path) {
  ResultFile file(path);
  if (file.header.size() < 2 || !names_group(file.header[1])) return nullptr;
  std::unordered_map<std::string, std::uint64_t> sizes;
  while (file.next()) ++sizes[std::string(file.row()[1])];
  Highest<std::uint64_t> largest(kLargestNamed);
  std::map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>>
      classes;  // from a power of two: groups and vertices
  for (auto const& [name, size] : sizes) {
    largest.add(name, size);
    auto& [groups, vertices] = classes[std::bit_floor(size)];
    ++groups;
    vertices += size;
  }
  Json json{{"column", file.header[1]}, {"classes", Json::array()}, {"largest", Json::array()}};
  for (auto const& [from, counts] : classes)
    json["classes"].push_back({{"from", from}, {"groups", counts.first}, {"vertices", counts.second}});
  for (auto const& [name, size] : largest.all) json["largest"].push_back({{"name", name}, {"size", size}});
  return sizes.empty() ? Json() : json;
}

}  // namespace freshet::report
