#include "io/formats/columns.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"
#include "io/formats/known_logs.hpp"

namespace freshet {
namespace {

struct Role {
  std::string_view word;
  std::size_t Columns::*place;
  std::string_view usual_names;  // bare, each between two spaces
};

constexpr std::array kRoles{
    Role{"src", &Columns::source,
         " source src from sourceid srcid fromid sourcenode fromnode fromnodeid node1 startid sender origin"
         " srcaddr srcip sourceip sourceaddress saddr idorigh payer caller fromaddress senderid payerid"
         " senderaccount fromaccount nameorig srcipaddr ipsrc ipv4srcaddr "},
    Role{"dst", &Columns::target,
         " target dst to dest destination targetid dstid toid targetnode tonode tonodeid node2 endid receiver"
         " recipient dstaddr dstip destip destinationip destinationaddress daddr idresph payee callee"
         " toaddress receiverid recipientid payeeid receiveraccount toaccount namedest dstipaddr ipdst "
         "ipv4dstaddr beneficiary "},
    Role{"op", &Columns::op, " op operation "},
    Role{"weight", &Columns::weight, " weight "},
    Role{"time", &Columns::time, " time timestamp ts datetime date starttime "},
    Role{"duration", &Columns::duration, ""}};

bool is_usual(Role const& role, std::string_view name) { return is_among(role.usual_names, name); }

// Whether the source's or the target's column is named after senders, payers or addresses.
bool speaks_of_direction(Columns const& columns) {
  static constexpr std::array<std::string_view, 14> kParts{
      "sender",   "payer", "caller", "nameorig",    "addr",  "account",  "recipient",
      "receiver", "payee", "callee", "beneficiary", "srcip", "sourceip", "ipsrc"};
  return std::ranges::any_of(std::array{columns.source, columns.target}, [&](std::size_t place) {
    std::string const name = bare_name(columns.names[place]);
    return std::ranges::any_of(kParts,
                               [&](std::string_view part) { return name.find(part) != std::string::npos; });
  });
}

}  // namespace

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](char c) { return std::string_view(" _-.:\"@").find(c) != std::string_view::npos; });
  return bare;
}

bool is_among(std::string_view bare_names, std::string_view name) {
  return bare_names.find(' ' + bare_name(name) + ' ') != std::string_view::npos;
}

std::size_t place_among(std::vector<std::string> const& names, std::string_view bare) {
  auto const found = std::ranges::find(names, bare, bare_name);
  return found == names.end() || bare.empty() ? Columns::kNone : found - names.begin();
}

bool is_free(Columns const& columns, std::size_t place) {
  return place != columns.direction && place != columns.day &&
         std::ranges::none_of(kRoles, [&](Role const& role) { return columns.*role.place == place; });
}

Columns columns_in_order(std::string_view roles, std::string_view option) {
  constexpr std::size_t kNone = Columns::kNone;
  Columns columns;
  for (auto word = take_word(roles); !word.empty(); word = take_word(roles), ++columns.count) {
    if (word == "_") continue;
    auto const* const role = std::ranges::find(kRoles, word, &Role::word);
    if (role == kRoles.end()) {
      throw UsageError(
          fmt::format("{}: {} is not a role; list src, dst, op, weight, time, duration or _, or name a "
                      "header's columns as in "
                      "src=From,dst=To",
                      option, shown(word)));
    }
    if (columns.*role->place != kNone) throw UsageError(fmt::format("{}: {} is given twice", option, word));
    columns.*role->place = columns.count;
  }
  if (columns.source == kNone || columns.target == kNone) {
    throw UsageError(fmt::format("{}: the list needs both src and dst", option));
  }
  columns.ends_always = columns.duration != kNone;
  return columns;
}

std::size_t place_of(Columns const& columns, std::string_view name) {
  std::vector<std::string> const& names = columns.names;
  if (auto const named = std::ranges::find(names, lower_case(name), lower_case); named != names.end())
    return named - names.begin();
  if (auto const* const role = std::ranges::find(kRoles, name, &Role::word); role != kRoles.end())
    return columns.*role->place;
  std::uint64_t const number = as_count(name).value_or(0);
  return number >= 1 && number < Columns::kNone ? number - 1 : Columns::kNone;
}

void add_row_names(Columns& columns) {
  for (Role const& role : kRoles) columns.*role.place += columns.*role.place == Columns::kNone ? 0 : 1;
  columns.day += columns.day == Columns::kNone ? 0 : 1;
  columns.names.emplace(columns.names.begin(), kRowNames);
  ++columns.count;
}

std::vector<std::pair<std::string, std::string>> Reading::roles() const {
  std::vector<std::pair<std::string, std::string>> all;
  auto const add = [&](std::string_view role, std::size_t place) {
    if (place == Columns::kNone || columns.is_later_key(place) || (role == "time" && columns.time_is_unclear))
      return;
    all.emplace_back(
        role, place < columns.names.size() ? columns.names[place] : fmt::format("column {}", place + 1));
  };
  for (Role const& role : kRoles) add(role.word, columns.*role.place);
  add("day", columns.day);
  add("direction", columns.direction);
  return all;
}

std::vector<std::string> Reading::ignored() const {
  std::vector<std::string> all;
  for (std::size_t place = 0; place < columns.names.size(); ++place) {
    if (is_free(columns, place) && !(format == "jsonl" && columns.is_later_key(place)))
      all.push_back(columns.names[place]);
  }
  return all;
}

std::string Reading::spelling() const {
  constexpr std::size_t kMostShown = 6;
  std::string text = fmt::format("{}, {}", format, directed ? "directed" : "undirected");
  for (auto const& [role, column] : roles()) text += fmt::format(", {}={}", role, column);
  std::vector<std::string> const others = ignored();
  if (others.size() > kMostShown) return text + fmt::format("; ignores {} other columns", others.size());
  return others.empty() ? text : text + fmt::format("; ignores {}", fmt::join(others, ", "));
}

std::vector<std::string> ColumnChoice::chosen_names() const {
  std::vector<std::string> all;
  for (std::optional<std::string> const& name : names_) {
    if (name && name != "_") all.push_back(*name);
  }
  return all;
}

std::optional<std::string> ColumnChoice::numbers_as_list() const {
  constexpr std::uint64_t kMostColumns = 10'000;
  std::vector<std::string_view> roles;
  for (std::size_t index = 0; index < kRoles.size(); ++index) {
    if (names_[index].value_or("_") == "_") continue;
    std::uint64_t const number = as_count(names_[index].value_or("")).value_or(0);
    if (number == 0 || number > kMostColumns) return std::nullopt;
    roles.resize(std::max(roles.size(), number), "_");
    roles[number - 1] = kRoles[index].word;
  }
  if (!names("src") || !names("dst")) return std::nullopt;
  return fmt::format("{}", fmt::join(roles, ","));
}

bool has_usual_name(std::span<std::string_view const> fields) {
  return std::ranges::any_of(fields, [](std::string_view field) {
    return std::ranges::any_of(kRoles, [&](Role const& role) { return is_usual(role, field); });
  });
}

HeaderWords::HeaderWords(std::vector<std::string> const& names) {
  if (names.empty()) return;
  for (std::string const& name : names) {
    if (!name.empty()) bits_.set(bit_of(name));
  }
  for (std::string_view usual : {kRoles[0].usual_names, kRoles[1].usual_names}) {
    for (auto word = take_word(usual); !word.empty(); word = take_word(usual)) bits_.set(bit_of(word));
  }
}

bool ColumnChoice::names(std::string_view role) const {
  return names_.at(std::ranges::find(kRoles, role, &Role::word) - kRoles.begin()).has_value();
}

ColumnChoice::ColumnChoice(SourceSpec const& spec) : spec_(spec) {
  if (spec.columns.find('=') != std::string::npos) {
    Keys keys(std::string(columns_option(spec)), spec.columns);
    std::ranges::transform(kRoles, names_.begin(), [&](Role const& role) { return keys.text(role.word); });
    keys.finish();
  } else if (!spec.columns.empty()) {
    in_order_ = columns_in_order(spec.columns, columns_option(spec));
  }
}

std::optional<Columns> ColumnChoice::by_names(std::span<std::string_view const> fields,
                                              std::string& doubt) const {
  Columns columns{.count = fields.size(), .names = {fields.begin(), fields.end()}};
  // A number picks a column where none has that name.
  auto const is_chosen = [&](std::optional<std::string> const& name, std::size_t at) {
    if (!name || name == "_") return false;
    bool const is_a_name = std::ranges::count(fields, lower_case(*name), lower_case) > 0;
    return is_a_name ? lower_case(*name) == lower_case(fields[at]) : as_count(*name) == at + 1;
  };
  if (!names("time") && place_among(columns.names, "time") != Columns::kNone)
    columns.day = place_among(columns.names, "date");
  for (std::size_t index = 0; index < kRoles.size(); ++index) {
    Role const& role = kRoles[index];
    std::size_t& place = columns.*role.place;
    for (std::size_t at = 0; at < fields.size(); ++at) {
      bool const taken =
          at == columns.day || std::ranges::any_of(names_, [&](auto& name) { return is_chosen(name, at); });
      if (!(names_[index] ? is_chosen(names_[index], at) : !taken && is_usual(role, fields[at]))) continue;
      if (place != Columns::kNone && (role.place != &Columns::time || spec_.wants_times)) {
        doubt =
            fmt::format("both {} and {} could be the {} column; choose with {} {}=NAME or its number",
                        shown(fields[place]), shown(fields[at]), role.word, columns_option(spec_), role.word);
      }
      columns.time_is_unclear |= place != Columns::kNone && role.place == &Columns::time;
      place = at;
    }
    if (names_[index].value_or("_") != "_" && place == Columns::kNone) return std::nullopt;
  }
  columns.ends_always = columns.duration != Columns::kNone;
  return columns;
}

bool ColumnChoice::match(std::span<std::string_view const> fields, Reading& reading) const {
  std::string doubt;
  std::optional<Columns> columns = by_names(fields, doubt);
  if (!columns) return false;
  Reading found = reading;
  found.columns = *columns;
  if (apply_known_logs(found, [&](std::string_view role) { return names(role); }) && chosen_names().empty())
    doubt.clear();
  if (found.columns.source == Columns::kNone || found.columns.target == Columns::kNone) return false;
  if (in_order_) {
    reading.says_directed = found.says_directed || speaks_of_direction(found.columns);
    reading.columns = *in_order_;
    reading.columns.names = std::move(columns->names);
    return true;
  }
  if (!doubt.empty()) throw Error(doubt);
  found.says_directed |= speaks_of_direction(found.columns);
  reading = std::move(found);
  return true;
}

}  // namespace freshet
