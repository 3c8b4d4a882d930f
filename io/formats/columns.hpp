// Which column of a table holds what: from --columns, from a header, or from the format.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/source.hpp"

namespace freshet {

// Places, from 0.
struct Columns {
  static constexpr std::size_t kNone = SIZE_MAX / 2;

  std::size_t source = kNone;
  std::size_t target = kNone;
  std::size_t op = kNone;
  std::size_t weight = kNone;
  std::size_t time = kNone;
  std::size_t count = 0;         // with those that are skipped on purpose
  bool time_is_unclear = false;  // another column could hold it too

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

  // The columns, if `fields` is a header: it has every name that was chosen, and a source and a target.
  // Throws Error if two of its columns could have the same role.
  [[nodiscard]] std::optional<Columns> match(std::span<std::string_view const> fields) const;

 private:
  SourceSpec const& spec_;
  std::optional<Columns> in_order_;
  std::array<std::optional<std::string>, 5> names_;
};

}  // namespace freshet
