#include "verify/run/csv.hpp"

#include <array>
#include <fstream>
#include <memory>

#include <csv.h>
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/output/csv.hpp"
#include "verify/reading.hpp"

namespace freshet::verify {
namespace {

// The last row is the one being read.
using Cells = std::vector<std::vector<std::string>>;

void end_field(void* text, std::size_t size, void* cells) {
  static_cast<Cells*>(cells)->back().emplace_back(unmarked({static_cast<char const*>(text), size}));
}

void end_row(int /*terminator*/, void* cells) {
  Cells& rows = *static_cast<Cells*>(cells);
  rows.emplace_back().reserve(rows.front().size());
}

}  // namespace

Rows read_csv(std::string const& path) {
  std::ifstream file = open_file(path);
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> const guard(&parser, csv_free);
  csv_set_space_func(&parser, [](unsigned char) { return 0; });

  Cells cells(1);
  bool sound = true;
  for (std::array<char, 1 << 16> buffer{}; sound && file;) {
    auto const size = static_cast<std::size_t>(file.read(buffer.data(), buffer.size()).gcount());
    sound = csv_parse(&parser, buffer.data(), size, end_field, end_row, &cells) == size;
  }
  if (file.bad()) throw Error(fmt::format("cannot read {}", path));
  if (!sound || csv_fini(&parser, end_field, end_row, &cells) != 0) {
    throw Error(fmt::format("{}: row {} has a stray or open quote", path, cells.size()));
  }
  cells.pop_back();
  if (cells.empty()) throw Error(fmt::format("{} is empty", path));
  Rows rows{.header = std::move(cells.front())};
  cells.erase(cells.begin());
  rows.cells = std::move(cells);
  return rows;
}

}  // namespace freshet::verify
