#include "io/json.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <freshet/error.hpp>

namespace freshet {

// nlohmann's library finds these by their argument's namespace.
void to_json(nlohmann::ordered_json& json, Reading::Span const& span) {
  json = {{"number", span.number}, {"end", span.end}, {"sorted", span.is_sorted}};
  if (span.has_wild_times()) json["times"] = {span.earliest, span.latest};
}

void from_json(nlohmann::json const& json, Reading::Span& span) {
  span = {json.at("number"), json.at("end"), json.at("sorted")};
  if (json.contains("times"))
    std::tie(span.earliest, span.latest) = json["times"].get<std::pair<double, double>>();
}

void to_json(nlohmann::ordered_json& json, Length const& length) {
  length.word == Length::Word::none ? json = length.seconds : json = length.name();
}

void from_json(nlohmann::json const& json, Length& length) {
  std::optional<Length> const named = Length::named(json.is_string() ? json.get<std::string>() : "");
  length = named ? *named : Length(json.get<double>());
}

namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json spell_option(Option const& option, Value const& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    if (value.empty()) return nullptr;
  } else if constexpr (std::is_same_v<Value, bool> || std::is_enum_v<Value>) {
    if (!option.value.empty()) return option.words().at(static_cast<std::size_t>(value));
  }
  return value;
}

template <class Value>
Json spell_option(Option const& option, std::optional<Value> const& value) {
  if constexpr (std::is_same_v<Value, std::string>) return value ? Json(*value) : Json();
  return value ? spell_option(option, *value) : Json();
}

template <class Value>
void take_option(Option const& option, nlohmann::json const& json, Value& value) {
  if constexpr (std::is_same_v<Value, bool> || std::is_enum_v<Value>) {
    if (std::vector<std::string> const words = option.words(); !words.empty()) {
      auto const word = std::ranges::find(words, json.get<std::string>());
      if (word == words.end()) throw Error(fmt::format("\"{}\" cannot be {}", option.key(), json.dump()));
      value = static_cast<Value>(word - words.begin());
      return;
    }
  }
  json.get_to(value);
}

template <class Value>
void take_option(Option const& option, nlohmann::json const& json, std::optional<Value>& value) {
  take_option(option, json, value.emplace());
}

// Calls `visit(name, field of each reading...)` for the fields that `layout` has. Checkpoints hold the names.
void for_each_in_layout(auto const& visit, auto&... readings) {
  visit("live", readings.is_live...);
  visit("provisional", readings.is_provisional...);
  visit("separator", readings.separator...);
  visit("quotes", readings.quotes...);
  visit("comments", readings.comments...);
  visit("header", readings.header...);
  visit("one_header", readings.has_one_header...);
  visit("skipped_rows", readings.skipped_rows...);
  visit("width", readings.width...);
  visit("dictionaries", readings.has_dictionaries...);
  visit("encoding", readings.encoding...);
  visit("marked_rows", readings.has_marked_rows...);
  visit("plain_bytes", readings.plain_bytes...);
  visit("says_directed", readings.says_directed...);
  visit("name_rule", readings.name_rule...);
  visit("decimal_mark", readings.decimal_mark...);
  visit("known_log", readings.is_known_log...);
  visit("local_times", readings.has_local_times...);
  visit("reply_word", readings.reply_word...);
  visit("other_word", readings.other_word...);
  visit("unset", readings.unset...);
  visit("summary", readings.summary...);
  visit("other_events", readings.has_other_events...);
  visit("time_unit", readings.time_unit...);
  visit("time_format", readings.time_format...);
  visit("time_zone", readings.time_zone...);
  visit("date_order", readings.date_order...);
  visit("latest_time", readings.latest_time...);
  visit("splits_ties", readings.splits_ties...);
  visit("spans", readings.spans...);
  visit("where", readings.where...);
  visit("without_gaps", readings.changes_without_gaps...);
  visit("names", readings.columns.names...);
  visit("count", readings.columns.count...);
  visit("src", readings.columns.source...);
  visit("dst", readings.columns.target...);
  visit("op", readings.columns.op...);
  visit("weight", readings.columns.weight...);
  visit("time", readings.columns.time...);
  visit("duration", readings.columns.duration...);
  visit("day", readings.columns.day...);
  visit("direction", readings.columns.direction...);
  visit("reply", readings.columns.reply...);
  visit("other", readings.columns.other...);
  visit("possible_ops", readings.columns.possible_ops...);
  visit("unclear_time", readings.columns.time_is_unclear...);
  visit("ends_always", readings.columns.ends_always...);
}

}  // namespace

std::string Option::key() const { return boost::replace_all_copy(std::string(name), "-", "_"); }

std::vector<std::string> Option::words() const {
  std::vector<std::string> all;
  if (value.find('|') != std::string_view::npos) boost::split(all, value, boost::is_any_of("|"));
  return all;
}

Json json_of(RunOptions const& options) {
  Json json;
  for_each_option(
      [&](auto field, Option const& option) { json[option.key()] = spell_option(option, options.*field); });
  return json;
}

RunOptions options_from(nlohmann::json const& json) {
  RunOptions options;
  for_each_option([&](auto field, Option const& option) {
    auto const given = json.find(option.key());
    try {
      if (given != json.end() && !given->is_null()) take_option(option, *given, options.*field);
    } catch (nlohmann::json::type_error const&) {
      throw Error(fmt::format("\"{}\" cannot be {}", option.key(), given->dump()));
    }
  });
  if (options.window && options.window->word == Length::Word::step)
    options.window->seconds = options.step.value_or(0);
  return options;
}

Json json_of(Reading const& reading) {
  Json json{{"source", reading.source},  {"format", reading.format},     {"directed", reading.directed},
            {"columns", Json::object()}, {"ignored", reading.ignored()}, {"layout", Json::object()}};
  for (auto const& [role, column] : reading.roles()) json["columns"][role] = column;
  Reading const usual;
  auto const add = [&](char const* name, auto const& value, auto const& usual_value) {
    if (value != usual_value) json["layout"][name] = value;
  };
  for_each_in_layout(add, reading, usual);
  return json;
}

std::optional<Reading> reading_from(nlohmann::json const& json) try {
  if (!json.contains("layout")) return std::nullopt;
  Reading reading{.format = json.at("format"), .source = json.at("source"), .directed = json.at("directed")};
  auto const take = [&layout = json["layout"]](char const* name, auto& value) {
    if (layout.contains(name)) layout[name].get_to(value);
  };
  for_each_in_layout(take, reading);
  return reading;
} catch (nlohmann::json::exception const& error) {
  throw Error(fmt::format("the reading of a source is damaged: {}", error.what()));
}

std::string to_cbor(Reading const& reading) {
  std::string bytes;
  Json::to_cbor(json_of(reading), bytes);
  return bytes;
}

std::optional<Reading> reading_from_cbor(std::string const& bytes) {
  return reading_from(nlohmann::json::from_cbor(bytes));
}

}  // namespace freshet
