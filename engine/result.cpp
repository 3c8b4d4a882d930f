#include "engine/result.hpp"

#include "comm/ask.hpp"
#include "engine/tables.hpp"

namespace freshet {

ResultRows Result::rows() const { return with_names(table_()); }

ResultRows Result::top(std::uint64_t count) const {
  return with_names(highest_rows(group_, table_(), count));
}

ResultRows Result::with_names(Table const& table) const {
  ResultRows rows;
  for (Column const& column : table) {
    auto const add = [&]<class Cell>(std::vector<Cell> const& cells) {
      if constexpr (std::is_same_v<Cell, VertexId>) {
        rows.columns.push_back({column.title, ask_names(group_, names_, cells)});
      } else {
        rows.columns.push_back({column.title, cells});
      }
    };
    std::visit(add, column.cells);
  }
  return rows;
}

}  // namespace freshet
