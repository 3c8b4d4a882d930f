// One round's result, as a host program receives it.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "engine/events.hpp"

namespace freshet {

class Group;
class NameTable;

// Rows of a result, with the columns of its CSV file.
struct ResultRows {
  struct Column {
    std::string title;
    std::variant<std::vector<std::string>, std::vector<std::int64_t>, std::vector<double>> cells;
  };

  // `Cell` is std::string for vertices, std::int64_t for counts, and double for scores.
  template <class Cell>
  [[nodiscard]] std::vector<Cell> const& column(std::string_view title) const {
    for (Column const& column : columns) {
      auto const* const cells = std::get_if<std::vector<Cell>>(&column.cells);
      if (cells != nullptr && column.title == title) return *cells;
    }
    throw Error("the result has no column '" + std::string(title) + "' of that type");
  }

  std::vector<Column> columns;
};

// Lasts for the receiver's call. A round costs nothing more unless its rows are asked for.
class Result {
 public:
  Result(ResultEvent const& event, Group& group, NameTable const& names, FunctionRef<Table const&()> table)
      : event_(event), group_(group), names_(names), table_(table) {}

  // The same on every rank, but for its times.
  [[nodiscard]] ResultEvent const& event() const { return event_; }

  // Collective: call these on every rank or on none. This rank's share of the rows.
  [[nodiscard]] ResultRows rows() const;
  // On rank 0 the highest rows of all ranks, in falling order. On the others, none.
  [[nodiscard]] ResultRows top(std::uint64_t count) const;

 private:
  [[nodiscard]] ResultRows with_names(Table const& table) const;

  ResultEvent const& event_;
  Group& group_;
  NameTable const& names_;
  FunctionRef<Table const&()> table_;
};

}  // namespace freshet
