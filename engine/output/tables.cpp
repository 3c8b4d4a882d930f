#include "engine/output/tables.hpp"

#include <numeric>

#include "comm/ask_names.hpp"
#include "comm/name_mail.hpp"
#include "io/output/csv.hpp"

namespace freshet {
namespace {

constexpr std::size_t kLeastRowsInPart = 256;  // on one

using Ids = std::vector<VertexId>;
using Texts = std::vector<std::string>;

Column const* ranking_column(Table const& table) {
  auto found = std::ranges::find_if(table, &Column::ranks);
  auto const has_numbers = [](Column const& column) {
    return !column.is_label && !std::holds_alternative<Ids>(column.cells) &&
           !std::holds_alternative<Texts>(column.cells);
  };
  if (found == table.end()) found = std::ranges::find_if(table, has_numbers);
  return found == table.end() ? nullptr : &*found;
}

Table pick_rows(Table const& table, std::vector<std::size_t> const& rows) {
  Table some;
  for (Column const& column : table) {
    auto const pick = [&]<class Cells>(Cells const& cells) {
      Cells picked;
      picked.reserve(rows.size());
      for (std::size_t const row : rows) picked.push_back(cells[row]);
      some.push_back({column.title, std::move(picked), column.ranks, column.is_label});
    };
    std::visit(pick, column.cells);
  }
  return some;
}

Table local_highest(Table const& table, std::size_t count) {
  std::vector<std::size_t> order(row_count(table));
  std::iota(order.begin(), order.end(), 0);
  count = std::min(count, order.size());
  if (Column const* const ranking = ranking_column(table)) {
    auto const sort = [&](auto const& cells) {
      auto const higher = [&](std::size_t a, std::size_t b) {
        return cells[a] != cells[b] ? cells[a] > cells[b] : a < b;
      };
      std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count), higher);
    };
    std::visit(sort, ranking->cells);
  }
  order.resize(count);
  return pick_rows(table, order);
}

// Collective. Gives this rank's rows to `to`, and returns those given to it, in the order of the ranks.
Table pass_rows(Group& group, Table table, Rank to) {
  auto const pass = [&]<class Cell>(std::vector<Cell>& cells) {
    if constexpr (std::is_same_v<Cell, std::string>) {
      NameMail mail(group.size());
      for (std::string const& text : std::exchange(cells, {})) mail.post(to, Name::of(text));
      mail.exchange(group);
      for (Rank const from : group.ranks()) {
        for (std::size_t at = 0; at < mail.count(from); ++at) cells.push_back(mail.name(from, at).spelling());
      }
    } else {
      Mail<Cell> mail(group.size());
      mail.out[to] = std::move(cells);
      group.exchange(mail);
      cells = mail.take_all();
    }
  };
  for (Column& column : table) std::visit(pass, column.cells);
  return table;
}

// Some rows, with their vertices' names fetched.
class Part {
 public:
  Part(Group& group, NameTable const& names, Table const& table, std::size_t from, std::size_t most)
      : table_(table),
        from_(std::min(from, row_count(table))),
        size_(std::min(most, row_count(table) - from_)) {
    for (Column const& column : table) {
      Ids const* const ids = std::get_if<Ids>(&column.cells);
      names_.push_back(ids != nullptr ? ask_names(group, names, std::span(*ids).subspan(from_, size_))
                                      : Texts());
      if (auto const* const texts = std::get_if<Texts>(&column.cells))
        std::ranges::copy(std::span(*texts).subspan(from_, size_), std::back_inserter(names_.back()));
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  void append(std::string& text, std::size_t row, std::size_t column) const {
    if (auto const* const counts = std::get_if<std::vector<std::int64_t>>(&table_[column].cells)) {
      append_cell(text, (*counts)[from_ + row]);
    } else if (auto const* const values = std::get_if<std::vector<double>>(&table_[column].cells)) {
      append_cell(text, (*values)[from_ + row]);
    } else {
      append_cell(text, names_[column][row]);
    }
  }

  [[nodiscard]] std::string unquoted(std::size_t row, std::size_t column) const {
    if (!names_[column].empty()) return names_[column][row];
    std::string text;
    append(text, row, column);
    return text;
  }

 private:
  Table const& table_;
  std::size_t from_;
  std::size_t size_;
  std::vector<std::vector<std::string>> names_;  // by column
};

}  // namespace

std::size_t row_count(Table const& table) {
  return std::visit([](auto const& cells) { return cells.size(); }, table.front().cells);
}

// A tournament, so that no rank holds more than twice `count` rows. Ties go to the lower rank.
Table highest_rows(Group& group, Table const& table, std::uint64_t count) {
  Table highest = local_highest(table, count);
  for (int bit = 1; bit < group.size(); bit *= 2) {
    highest = local_highest(pass_rows(group, std::move(highest), Rank{number(group.rank()) & ~bit}), count);
  }
  return highest;
}

Table row_of(Group& group, Table const& table, std::optional<VertexId> vertex, std::string const& name) {
  std::vector<std::size_t> rows;
  auto const look_for = [&]<class Cell>(Cell const& wanted) {
    auto const* const cells =
        is_by_vertex(table) ? std::get_if<std::vector<Cell>>(&table.front().cells) : nullptr;
    if (cells == nullptr) return;
    if (auto const found = std::ranges::find(*cells, wanted); found != cells->end())
      rows.push_back(found - cells->begin());
  };
  if (vertex) look_for(*vertex);
  look_for(name);
  return pass_rows(group, pick_rows(table, rows), kRoot);
}

Leaders leaders_of(Group& group, NameTable const& names, Table const& table, std::uint64_t count) {
  if (ranking_column(table) == nullptr) return {};
  Table const highest = highest_rows(group, table, count);
  Part const part(group, names, highest, 0, count);
  Leaders leaders{{}, std::vector<std::vector<std::string>>(part.size())};
  for (std::size_t column = 0; column < table.size(); ++column) {
    leaders.header.push_back(table[column].title);
    for (std::size_t row = 0; row < part.size(); ++row)
      leaders.rows[row].push_back(part.unquoted(row, column));
  }
  return leaders;
}

std::string csv_header(Table const& table) {
  std::string text;
  for (Column const& column : table) text += column.title + (&column == &table.back() ? '\n' : ',');
  return text;
}

void spell_rows(Group& group, NameTable const& names, Table const& table, std::string_view prefix,
                std::size_t step, FunctionRef<void(std::string_view)> write) {
  auto const separator = [&](std::size_t column) { return column + 1 < table.size() ? ',' : '\n'; };
  std::string text;
  for (std::size_t from = 0, most = group.max(row_count(table)); from < most; from += step) {
    Part const part(group, names, table, from, step);
    text.clear();
    for (std::size_t row = 0; row < part.size(); ++row) {
      text += prefix;
      for (std::size_t column = 0; column < table.size(); ++column) {
        part.append(text, row, column);
        text += separator(column);
      }
    }
    write(text);
  }
}

void stream_rows(Group& group, NameTable const& names, Table const& table, std::string_view prefix,
                 FunctionRef<void(std::string_view)> write) {
  std::size_t const step = std::max(kRowsInPart / group.size(), kLeastRowsInPart);
  spell_rows(group, names, table, prefix, step, [&](std::string_view text) {
    std::vector<char> const all = group.gather_at_root(std::vector(text.begin(), text.end()));
    if (group.is_root()) write({all.data(), all.size()});
  });
}

ResultRows with_names(Group& group, NameTable const& names, Table const& table) {
  ResultRows rows;
  for (Column const& column : table) {
    auto const add = [&]<class Cell>(std::vector<Cell> const& cells) {
      if constexpr (std::is_same_v<Cell, VertexId>) {
        rows.columns.push_back({column.title, ask_names(group, names, cells)});
      } else {
        rows.columns.push_back({column.title, cells});
      }
    };
    std::visit(add, column.cells);
  }
  return rows;
}

}  // namespace freshet
