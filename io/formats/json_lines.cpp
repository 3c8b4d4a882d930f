// One JSON object on each line. The keys of the first lines are the header, and `a.b` names a nested one.
#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <simdjson.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"
#include "io/formats/judge_rows.hpp"
#include "io/formats/row_reader.hpp"

namespace freshet {
namespace {

namespace dom = simdjson::dom;

constexpr std::size_t kMostKeys = 1024;
constexpr int kDeepestKey = 4;

class JsonRow {
 public:
  // Throws Error.
  dom::object parse(std::string_view line) {
    line_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    dom::element value;
    if (auto const error = parser_.parse(line_.data(), line.size(), false).get(value);
        error != simdjson::SUCCESS)
      throw Error(fmt::format("{} is not JSON: {}", shown(line), simdjson::error_message(error)));
    if (value.get(object_) != simdjson::SUCCESS)
      throw Error(fmt::format("{} is not a JSON object", shown(line)));
    return object_;
  }

  // Of the line last parsed. Empty for null, and for a key that is missing. `room` holds what has to be
  // spelled.
  std::string_view text(std::string_view key, std::string& room) const {
    return text(find(object_, key), key, room);
  }
  static std::string_view text(std::optional<dom::element> value, std::string_view key, std::string& room) {
    if (!value || value->is_null()) return {};
    if (value->is_string()) return value->get_string().value_unsafe();
    room.clear();
    auto const spell = [&](auto const& scalar) {
      fmt::format_to(std::back_inserter(room), "{}", scalar.value_unsafe());
    };
    if (value->is_int64()) {
      spell(value->get_int64());
    } else if (value->is_uint64()) {
      spell(value->get_uint64());
    } else if (value->is_double()) {
      spell(value->get_double());
    } else if (value->is_bool()) {
      spell(value->get_bool());
    } else {
      throw Error(fmt::format("{} holds a list or an object; name a key within it as KEY.KEY", shown(key)));
    }
    return room;
  }

 private:
  // A key may have dots of its own, as Zeek's do.
  static std::optional<dom::element> find(dom::object object, std::string_view key) {
    for (dom::key_value_pair const entry : object) {
      if (!key.starts_with(entry.key)) continue;
      if (key.size() == entry.key.size()) return entry.value;
      if (key[entry.key.size()] != '.' || !entry.value.is_object()) continue;
      if (auto const inner = find(entry.value.get_object().value_unsafe(), key.substr(entry.key.size() + 1)))
        return inner;
    }
    return std::nullopt;
  }

  dom::parser parser_;
  std::string line_;
  dom::object object_;
};

class JsonLines final : public Format {
 public:
  JsonLines(Reading const& reading, SourceSpec const& spec)
      : rows_(reading, spec),
        wanted_(rows_.filter().places()),
        fields_(reading.columns.names.size()),
        rooms_(fields_.size()) {
    declared.directed = rows_.declared_direction();
    Columns const& columns = reading.columns;
    wanted_.insert(wanted_.end(),
                   {columns.source, columns.target, columns.op, columns.weight, columns.time,
                    columns.duration, columns.day, columns.direction, columns.reply, columns.other});
    wanted_.insert(wanted_.end(), columns.possible_ops.begin(), columns.possible_ops.end());
    std::erase_if(wanted_, [&](std::size_t place) { return place >= columns.count; });
    declared.divisible = !reading.has_linked_times();
  }

 private:
  void parse_line(std::string_view line, Piece& piece) override {
    if (!has_content(line, rows_.reading().comments, piece.comments)) return;
    ++piece.records;
    dom::object const object = json_.parse(line);
    Columns const& columns = rows_.columns();
    for (std::size_t const place : wanted_) fields_[place] = json_.text(columns.names[place], rooms_[place]);
    for (std::size_t place = columns.count; place < fields_.size(); ++place) fields_[place] = {};
    for (dom::key_value_pair const entry : object) {
      for (std::size_t place = columns.count; place < fields_.size(); ++place) {
        if (entry.key.size() == columns.names[place].size() &&
            lower_case(entry.key) == columns.names[place] && !entry.value.is_object() &&
            !entry.value.is_array())
          fields_[place] = JsonRow::text(entry.value, entry.key, rooms_[place]);
      }
    }
    rows_.add(fields_, std::nullopt, line, piece);
  }

  RowReader rows_;
  JsonRow json_;
  std::vector<std::size_t> wanted_;
  std::vector<std::string_view> fields_;
  std::vector<std::string> rooms_;
};

// The keys that would matter if a later line had them.
void add_later_keys(Reading& reading, ColumnChoice const& choice) {
  Columns& columns = reading.columns;
  auto const add = [&](std::string_view key) {
    if (place_among(columns.names, key) != Columns::kNone) return Columns::kNone;
    columns.names.emplace_back(key);
    return columns.names.size() - 1;
  };
  if (reading.is_known_log) return;
  if (columns.weight == Columns::kNone && !choice.names("weight")) columns.weight = add("weight");
  if (columns.op != Columns::kNone || choice.names("op")) return;
  columns.op = add("op");
  for (std::string_view const key : {"operation", "action", "event", "type"}) {
    if (std::size_t const place = add(key); place != Columns::kNone) columns.possible_ops.push_back(place);
  }
}

void list_keys(dom::object object, std::string const& prefix, int depth, std::set<std::string>& known,
               std::vector<std::string>& keys) {
  for (dom::key_value_pair const entry : object) {
    std::string const key = prefix + std::string(entry.key);
    if (entry.value.is_object()) {
      if (depth < kDeepestKey)
        list_keys(entry.value.get_object().value_unsafe(), key + '.', depth + 1, known, keys);
    } else if (!entry.value.is_array() && keys.size() < kMostKeys && known.insert(key).second) {
      keys.push_back(key);
    }
  }
}

}  // namespace

std::unique_ptr<Format> open_json_lines(Reading const& reading, Head& head) {
  return std::make_unique<JsonLines>(reading, head.spec);
}

std::optional<Reading> judge_json_lines(Head& head) {
  SourceSpec const& spec = head.spec;
  ColumnChoice const choice(spec);
  if (choice.in_order())
    throw UsageError(
        fmt::format("JSON's keys have no order; name them, as in {} src=KEY,dst=KEY", columns_option(spec)));
  JsonRow json;
  std::vector<std::string_view> lines;
  std::vector<std::string> keys;
  std::set<std::string> known;
  std::string first_fault;
  for (Head rest = head; lines.size() < kSampleLines;) {
    auto const line = rest.take_content(spec.given.comments);
    if (!line) break;
    try {
      list_keys(json.parse(*line), "", 1, known, keys);
      lines.push_back(*line);
    } catch (Error const& error) {
      if (first_fault.empty()) first_fault = error.what();
    }
  }
  if (lines.empty() && !first_fault.empty())
    throw Error(first_fault + "; Freshet reads JSON with one object on each line, as `jq -c` writes it");

  // A key that an option names may be one that only later lines have.
  Reading reading = spec.given;
  reading.format = "jsonl";
  std::vector<std::string> named = choice.chosen_names();
  for (std::string const& tested : Filter(reading).names()) {
    if (tested != "src" && tested != "dst" && tested != "time") named.push_back(tested);
  }
  for (std::string const& name : named) {
    if (std::ranges::find(keys, lower_case(name), lower_case) != keys.end()) continue;
    keys.push_back(name);
    if (!lines.empty())
      reading.notices.push_back(fmt::format("none of the first lines has the key {}", shown(name)));
  }
  if (lines.empty() && head.whole && spec.columns.empty()) keys.insert(keys.end(), {"src", "dst"});
  bool const has_ends = choice.match(std::vector<std::string_view>(keys.begin(), keys.end()), reading);
  // Suricata may start with its statistics.
  bool const has_events = known.contains("event_type");
  reading.has_other_events |= has_events;
  if (!head.whole && (lines.empty() || (!has_ends && has_events))) return std::nullopt;
  if (!has_ends) {
    throw Error(fmt::format(
        "no keys of this JSON are known to hold a source and a target; name them with {} src=KEY,dst=KEY, or "
        "if a line holds a whole graph, give each edge a line, as `jq -c .links[]` does",
        columns_option(spec)));
  }

  constexpr std::size_t kRowsLookedAt = 64;
  std::vector<std::vector<std::string>> rows;
  for (std::string_view const line : std::span(lines).first(std::min(lines.size(), kRowsLookedAt))) {
    json.parse(line);
    std::vector<std::string>& row = rows.emplace_back();
    for (std::string const& key : keys) {
      try {
        std::string room;
        row.emplace_back(json.text(key, room));
      } catch (Error const&) {
        row.emplace_back();
      }
    }
  }
  reading = settle_rows(std::move(reading), head, rows);
  add_later_keys(reading, choice);
  return reading;
}

}  // namespace freshet
