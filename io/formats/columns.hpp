// Which column of a table holds what: from --columns, from a header, or from the format.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/formats/format.hpp"

namespace freshet {

// Places, from 0.
struct Columns {
  static constexpr std::size_t kNone = SIZE_MAX / 2;

  std::size_t source = kNone;
  std::size_t target = kNone;
  std::size_t op = kNone;
  std::size_t weight = kNone;
  std::size_t time = kNone;
  std::size_t count = 0;             // with those that are skipped on purpose
  bool time_is_unclear = false;      // another column could hold it too
  std::size_t duration = kNone;      // of a connection that starts at `time`
  bool ends_always = false;          // or else only one that lasts as long as the window counts from its end
  std::size_t day = kNone;           // where `time` has only the time of day
  std::size_t direction = kNone;     // each row says Directed or Undirected
  std::vector<std::string> names{};  // from a header
  std::string_view unset{};          // a field that its producer writes for an empty one
  std::string_view trailer{};        // a line with which its producer starts a summary

  // By a header's name, a role, or a number from 1.
  [[nodiscard]] std::size_t place_of(std::string_view name) const;
  // After a first column that the header does not name.
  void shift();
  void describe(Reading& reading) const;

  // From a list such as `src,dst,_,time`. Throws UsageError.
  static Columns in_order(std::string_view roles, std::string_view option = "columns");
};

// What --columns says: roles in order, or the names that a header has for them, or nothing.
class ColumnChoice {
 public:
  // Throws UsageError.
  explicit ColumnChoice(SourceSpec const& spec);

  [[nodiscard]] std::optional<Columns> const& in_order() const { return in_order_; }
  [[nodiscard]] bool by_name() const { return !spec_.columns.empty() && !in_order_; }

  [[nodiscard]] std::vector<std::string> chosen_names() const;

  // The columns, if `fields` is a header: it has every name that was chosen, and a source and a target.
  // Throws Error if two of its columns could have the same role.
  [[nodiscard]] std::optional<Columns> match(std::span<std::string_view const> fields) const;
  // Settles the roles that depend on what a header's columns hold, by the first rows. Adds notices.
  void look_at(Columns& columns, std::span<std::vector<std::string> const> rows, Declared& declared) const;
  // Whether that would be worth waiting for a row.
  [[nodiscard]] bool depends_on_rows(Columns const& columns) const;

 private:
  SourceSpec const& spec_;
  std::optional<Columns> in_order_;
  std::array<std::optional<std::string>, 6> names_;
};

}  // namespace freshet
