#include "io/formats/columns.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"

namespace freshet {
namespace {

struct Role {
  std::string_view word;
  std::size_t Columns::*place;
  std::string_view usual_names;  // in lower case and without punctuation, each between two spaces
};

constexpr std::array kRoles{
    Role{"src", &Columns::source,
         " source src from sourceid srcid fromid sourcenode fromnode fromnodeid node1 startid sender origin"
         " srcaddr srcip sourceip sourceaddress saddr idorigh "},
    Role{"dst", &Columns::target,
         " target dst to dest destination targetid dstid toid targetnode tonode tonodeid node2 endid receiver"
         " recipient dstaddr dstip destip destinationip destinationaddress daddr idresph "},
    Role{"op", &Columns::op, " op operation "}, Role{"weight", &Columns::weight, " weight "},
    Role{"time", &Columns::time, " time timestamp ts datetime date starttime "}};

bool is_usual(Role const& role, std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](char c) { return std::string_view(" _-.:\"").find(c) != std::string_view::npos; });
  return role.usual_names.find(' ' + bare + ' ') != std::string_view::npos;
}

}  // namespace

Columns Columns::in_order(std::string_view roles, std::string_view option) {
  Columns columns;
  for (auto word = take_word(roles); !word.empty(); word = take_word(roles), ++columns.count) {
    if (word == "_") continue;
    auto const* const role = std::ranges::find(kRoles, word, &Role::word);
    if (role == kRoles.end()) {
      throw UsageError(fmt::format(
          "{}: {} is not a role; list src, dst, op, weight, time or _, or name a header's columns as in "
          "src=From,dst=To",
          option, shown(word)));
    }
    if (columns.*role->place != kNone) throw UsageError(fmt::format("{}: {} is given twice", option, word));
    columns.*role->place = columns.count;
  }
  if (columns.source == kNone || columns.target == kNone) {
    throw UsageError(fmt::format("{}: the list needs both src and dst", option));
  }
  return columns;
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
  Columns columns{.count = fields.size()};
  auto const is_chosen = [](std::optional<std::string> const& name, std::string_view field) {
    return name && lower_case(*name) == lower_case(field);
  };
  std::string doubt;
  for (std::size_t index = 0; index < kRoles.size(); ++index) {
    Role const& role = kRoles[index];
    std::size_t& place = columns.*role.place;
    for (std::size_t at = 0; at < fields.size(); ++at) {
      bool const taken = std::ranges::any_of(names_, [&](auto& name) { return is_chosen(name, fields[at]); });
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
  if (columns.source == Columns::kNone || columns.target == Columns::kNone) return std::nullopt;
  if (in_order_) return in_order_;
  if (!doubt.empty()) throw Error(doubt);
  return columns;
}

}  // namespace freshet
