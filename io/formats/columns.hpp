// Which column of a table holds what: from --columns, from a header, or from the format.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/formats/format.hpp"

namespace freshet {

using Columns = Reading::Columns;

// From a list such as `src,dst,_,time`. Throws UsageError.
Columns columns_in_order(std::string_view roles, std::string_view option = "columns");
// By a header's name, a role, or a number from 1.
std::size_t place_of(Columns const& columns, std::string_view name);
// Whether the column has no role.
bool is_free(Columns const& columns, std::size_t place);
// Moves the roles past a first column that the header does not name.
void add_row_names(Columns& columns);
inline constexpr std::string_view kRowNames = "row names";

// In lower case and without punctuation, as headers' names are compared.
std::string bare_name(std::string_view name);
// Whether it is one of those, which stand each between two spaces.
bool is_among(std::string_view bare_names, std::string_view name);
// The place of the one with that bare name, or Columns::kNone.
std::size_t place_among(std::vector<std::string> const& names, std::string_view bare);

// Whether one of the fields is the usual name of a role.
bool has_usual_name(std::span<std::string_view const> fields);

// A quick test of whether a name in a row may be a word of another header, of the same table or of a later
// one.
class HeaderWords {
 public:
  HeaderWords() = default;
  // Those of this header, and the usual names of sources and targets. A table without a header has none.
  explicit HeaderWords(std::vector<std::string> const& names);

  [[nodiscard]] bool may_have(std::string_view word) const { return !word.empty() && bits_[bit_of(word)]; }

 private:
  // By the first two letters and the last, in any case.
  static std::size_t bit_of(std::string_view word) {
    auto const letter = [&](std::size_t at) { return static_cast<std::size_t>(word[at] & 31); };
    return letter(0) << 10 | letter(word.size() > 1 ? 1 : 0) << 5 | letter(word.size() - 1);
  }

  std::bitset<1 << 15> bits_;
};

// What --columns says: roles in order, or the names that a header has for them, or nothing.
class ColumnChoice {
 public:
  // Throws UsageError.
  explicit ColumnChoice(SourceSpec const& spec);

  [[nodiscard]] std::optional<Columns> const& in_order() const { return in_order_; }
  [[nodiscard]] bool by_name() const { return !spec_.columns.empty() && !in_order_; }

  [[nodiscard]] std::vector<std::string> chosen_names() const;

  // Whether it names that role's column, or says with `_` that there is none.
  [[nodiscard]] bool names(std::string_view role) const;
  // If it has only numbers, as in src=3,dst=1: the same as a list, for a table without a header.
  [[nodiscard]] std::optional<std::string> numbers_as_list() const;

  // The roles that a header's names have by the choice or by custom, or nothing if a chosen name is missing.
  // Sets `doubt` if two columns could have the same role.
  [[nodiscard]] std::optional<Columns> by_names(std::span<std::string_view const> fields,
                                                std::string& doubt) const;
  // Whether `fields` is a header: it has every name that was chosen, and a source and a target. If so the
  // reading gets its columns, and the habits of the known log that it is from. Throws Error for a doubt.
  bool match(std::span<std::string_view const> fields, Reading& reading) const;

 private:
  SourceSpec const& spec_;
  std::optional<Columns> in_order_;
  std::array<std::optional<std::string>, 6> names_;
};

}  // namespace freshet
