#include "engine/output/row_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/output/csv.hpp"

namespace freshet {

RowWriter::RowWriter(std::string const& path, std::vector<std::string> const& columns, RowFile::Kept kept)
    : file_(path, fmt::format("{}\n", fmt::join(columns, ",")), kept) {}

void RowWriter::write(ResultRows rows) {
  constexpr std::size_t kWorthAThread = 1024;
  std::size_t const count =
      std::visit([](auto const& cells) { return cells.size(); }, rows.columns.front().cells);
  auto spell = [this, count, columns = std::move(rows.columns)] {
    text_.clear();
    for (std::size_t row = 0; row < count; ++row) {
      for (ResultRows::Column const& column : columns) {
        std::visit([&](auto const& cells) { append_cell(text_, cells[row]); }, column.cells);
        text_ += ',';
      }
      text_.back() = '\n';
    }
    file_.write(text_);
  };
  flush();
  count < kWorthAThread ? spell() : void(writing_ = std::async(std::launch::async, std::move(spell)));
}

void RowWriter::flush() {
  if (writing_.valid()) writing_.get();
}

}  // namespace freshet
