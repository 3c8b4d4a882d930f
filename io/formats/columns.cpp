#include "io/formats/columns.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"
#include "io/formats/times.hpp"

namespace freshet {
namespace {

struct Role {
  std::string_view word;
  std::size_t Columns::*place;
  std::string_view usual_names;       // in lower case and without punctuation, each between two spaces
  std::string_view possible_names{};  // the same, of columns that often hold something else
};

// Those whose names would mean too much elsewhere.
struct Producer {
  std::string_view mark;  // a name that only its headers have, beside those that follow
  std::string_view source;
  std::string_view target;
  std::string_view time;
  std::string_view duration{};
  std::string_view unset{};
  std::string_view trailer{};
};

constexpr std::array kRoles{
    Role{"src", &Columns::source,
         " source src from sourceid srcid fromid sourcenode fromnode fromnodeid node1 startid sender origin"
         " srcaddr srcip sourceip sourceaddress saddr idorigh "},
    Role{"dst", &Columns::target,
         " target dst to dest destination targetid dstid toid targetnode tonode tonodeid node2 endid receiver"
         " recipient dstaddr dstip destip destinationip destinationaddress daddr idresph "},
    Role{"op", &Columns::op, " op operation ",
         " action event change type kind verb eventtype changetype optype command "},
    Role{"weight", &Columns::weight, " weight ",
         " cost value amount length distance dist count score rating capacity strength bytes w "},
    Role{"time", &Columns::time, " time timestamp ts datetime date starttime "},
    Role{"duration", &Columns::duration, ""}};
constexpr Role const& kOp = kRoles[2];
constexpr Role const& kWeight = kRoles[3];
constexpr Role const& kTime = kRoles[4];

constexpr std::array kProducers{Producer{"idorigh", "idorigh", "idresph", "ts", "duration", "-"},  // Zeek
                                Producer{"srcaddr", "srcaddr", "dstaddr", "starttime", "dur"},     // Argus
                                Producer{"logstatus", "srcaddr", "dstaddr", "end", "", "-"},  // Amazon VPC
                                Producer{"sa", "sa", "da", "te", "", "", "Summary"}};         // nfdump

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](char c) { return std::string_view(" _-.:\"@").find(c) != std::string_view::npos; });
  return bare;
}

bool is_among(std::string_view names, std::string_view name) {
  return names.find(' ' + bare_name(name) + ' ') != std::string_view::npos;
}
bool is_usual(Role const& role, std::string_view name) { return is_among(role.usual_names, name); }

std::size_t place_among(std::vector<std::string> const& names, std::string_view bare) {
  auto const found = std::ranges::find(names, bare, bare_name);
  return found == names.end() || bare.empty() ? Columns::kNone : found - names.begin();
}

// Fills in what the usual names have left open.
void apply_producers(Columns& columns, bool time_is_chosen) {
  for (Producer const& producer : kProducers) {
    auto const place = [&](std::string_view bare) { return place_among(columns.names, bare); };
    if (std::max({place(producer.mark), place(producer.source), place(producer.target)}) == Columns::kNone)
      continue;
    if (columns.source == Columns::kNone) columns.source = place(producer.source);
    if (columns.target == Columns::kNone) columns.target = place(producer.target);
    if (!producer.unset.empty()) columns.unset = producer.unset;
    if (!producer.trailer.empty()) columns.trailer = producer.trailer;
    if (time_is_chosen || place(producer.time) == Columns::kNone) continue;
    columns.time = place(producer.time);
    if (!columns.ends_always) columns.duration = place(producer.duration);
  }
}

bool is_free(Columns const& columns, std::size_t place) {
  return place != columns.direction && place != columns.day &&
         std::ranges::none_of(kRoles, [&](Role const& role) { return columns.*role.place == place; });
}

// The first column without a role that holds dates, or seconds since 1970.
std::optional<std::string> likely_time(Columns const& columns, std::span<std::vector<std::string> const> rows,
                                       TimeReader const& times) {
  constexpr double kYear1973 = 1e8;
  for (std::size_t place = 0; place < std::min(columns.names.size(), rows[0].size()); ++place) {
    if (is_free(columns, place) && times.read(rows[0][place]) > kYear1973) return columns.names[place];
  }
  return std::nullopt;
}

}  // namespace

Columns Columns::in_order(std::string_view roles, std::string_view option) {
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

std::size_t Columns::place_of(std::string_view name) const {
  if (auto const named = std::ranges::find(names, lower_case(name), lower_case); named != names.end())
    return named - names.begin();
  if (auto const* const role = std::ranges::find(kRoles, name, &Role::word); role != kRoles.end())
    return this->*role->place;
  std::uint64_t const number = as_count(name).value_or(0);
  return number >= 1 && number < kNone ? number - 1 : kNone;
}

void Columns::shift() {
  for (Role const& role : kRoles) this->*role.place += this->*role.place == kNone ? 0 : 1;
  day += day == kNone ? 0 : 1;
  names.insert(names.begin(), "row names");
  ++count;
}

void Columns::describe(Reading& reading) const {
  auto const add = [&](std::string_view role, std::size_t place) {
    if (place != kNone)
      reading.columns.emplace_back(role,
                                   place < names.size() ? names[place] : fmt::format("column {}", place + 1));
  };
  for (Role const& role : kRoles)
    add(role.word, role.place == &Columns::time && time_is_unclear ? kNone : this->*role.place);
  add("day", day);
  add("direction", direction);
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (is_free(*this, place)) reading.ignored.push_back(names[place]);
  }
}

std::vector<std::string> ColumnChoice::chosen_names() const {
  std::vector<std::string> all;
  for (std::optional<std::string> const& name : names_) {
    if (name) all.push_back(*name);
  }
  return all;
}

bool ColumnChoice::depends_on_rows(Columns const& columns) const {
  return !in_order_ && !spec_.lines.as_released && columns.op == Columns::kNone &&
         std::ranges::any_of(columns.names,
                             [](std::string const& name) { return is_among(kOp.possible_names, name); });
}

void ColumnChoice::look_at(Columns& columns, std::span<std::vector<std::string> const> rows,
                           Declared& declared) const {
  if (in_order_ || rows.empty() || spec_.lines.as_released) return;
  auto const count = [&](std::size_t place, auto const& fits) {
    return std::ranges::count_if(rows,
                                 [&](auto const& row) { return place < row.size() && fits(row[place]); });
  };
  auto const is_op = [](std::string const& field) { return as_op(field).has_value(); };
  auto const is_op_word = [](std::string const& field) { return as_op(field) && !as_number(field); };
  auto const is = [](std::string_view word) {
    return [word](std::string const& field) { return lower_case(field) == word; };
  };
  if (columns.op != Columns::kNone && !names_[&kOp - kRoles.data()] &&
      bare_name(columns.names[columns.op]) != "op" && count(columns.op, is_op) == 0) {
    declared.notices.push_back(fmt::format(
        "the column {} has no insertions and deletions, so every line inserts; {} gives columns their roles",
        shown(columns.names[std::exchange(columns.op, Columns::kNone)]), columns_option(spec_)));
  }
  std::size_t weight = Columns::kNone;
  for (std::size_t place = 0; place < columns.names.size(); ++place) {
    std::string const& name = columns.names[place];
    if (!is_free(columns, place)) continue;
    if (bare_name(name) == "type" &&
        count(place, is("directed")) + count(place, is("undirected")) == std::ssize(rows)) {
      columns.direction = place;
      declared.directed = count(place, is("directed")) > 0;
    } else if (auto const ops = count(place, is_op_word); ops > 0 && columns.op == Columns::kNone) {
      // A `type` of + and - may be the sign of a friendship.
      bool const is_terse = count(place, [](std::string const& field) { return field.size() == 1; }) > 0;
      bool const holds_only_ops = ops == std::ssize(rows);
      if (holds_only_ops && is_among(kOp.possible_names, name) &&
          !(is_terse && is_among(" type kind ", name))) {
        columns.op = place;
      } else if (count(place, [&](std::string const& field) {
                   return (holds_only_ops || field.size() > 1) && as_op(field) == Op::remove &&
                          !as_number(field);
                 }) > 0) {
        declared.notices.push_back(
            fmt::format("every line inserts, though the column {} seems to delete; if so give {} op={}",
                        shown(name), columns_option(spec_), name));
      }
    } else if (count(place, [](std::string const& field) { return as_number(field).has_value(); }) > 0 &&
               !name.empty()) {
      if (weight == Columns::kNone || (!is_among(kWeight.possible_names, columns.names[weight]) &&
                                       is_among(kWeight.possible_names, name)))
        weight = place;
    }
  }
  if (auto const time = likely_time(columns, rows, TimeReader(spec_.lines)))
    declared.times_by = "time=" + *time;
  if (spec_.wants_weights && columns.weight == Columns::kNone && weight != Columns::kNone)
    declared.notices.push_back(
        fmt::format("no column is called weight, so every edge weighs 1; {} weight={} takes that one",
                    columns_option(spec_), columns.names[weight]));
}

ColumnChoice::ColumnChoice(SourceSpec const& spec) : spec_(spec) {
  if (spec.columns.find('=') != std::string::npos) {
    Keys keys(std::string(columns_option(spec)), spec.columns);
    std::ranges::transform(kRoles, names_.begin(), [&](Role const& role) { return keys.text(role.word); });
    keys.finish();
  } else if (!spec.columns.empty()) {
    in_order_ = Columns::in_order(spec.columns, columns_option(spec));
  }
}

std::optional<Columns> ColumnChoice::match(std::span<std::string_view const> fields) const {
  Columns columns{.count = fields.size(), .names = {fields.begin(), fields.end()}};
  auto const is_chosen = [](std::optional<std::string> const& name, std::string_view field) {
    return name && lower_case(*name) == lower_case(field);
  };
  if (!spec_.lines.as_released && !names_[&kTime - kRoles.data()] &&
      place_among(columns.names, "time") != Columns::kNone)
    columns.day = place_among(columns.names, "date");
  std::string doubt;
  for (std::size_t index = 0; index < kRoles.size(); ++index) {
    Role const& role = kRoles[index];
    std::size_t& place = columns.*role.place;
    for (std::size_t at = 0; at < fields.size(); ++at) {
      bool const taken = at == columns.day ||
                         std::ranges::any_of(names_, [&](auto& name) { return is_chosen(name, fields[at]); });
      if (!(names_[index] ? is_chosen(names_[index], fields[at]) : !taken && is_usual(role, fields[at])))
        continue;
      if (place != Columns::kNone && (role.place != &Columns::time || spec_.wants_times)) {
        doubt =
            fmt::format("both {} and {} could be the {} column; choose with {} {}=NAME", shown(fields[place]),
                        shown(fields[at]), role.word, columns_option(spec_), role.word);
      }
      columns.time_is_unclear |= place != Columns::kNone && role.place == &Columns::time;
      place = at;
    }
    if (names_[index] && place == Columns::kNone) return std::nullopt;
  }
  columns.ends_always = columns.duration != Columns::kNone;
  if (!spec_.lines.as_released) apply_producers(columns, names_[&kTime - kRoles.data()].has_value());
  if (columns.source == Columns::kNone || columns.target == Columns::kNone) return std::nullopt;
  if (in_order_) {
    std::vector<std::string> names = std::move(columns.names);
    columns = *in_order_;
    columns.names = std::move(names);
    return columns;
  }
  if (!doubt.empty()) throw Error(doubt);
  return columns;
}

}  // namespace freshet
