#include "kept_rows.hpp"

#include <cerrno>
#include <cstring>

namespace freshet::python {
namespace {

void check_file(bool is_well) {
  if (!is_well) throw Error(std::string("cannot keep rows in a temporary file: ") + std::strerror(errno));
}

template <class Items>
void write_items(Items const& items, std::FILE* file) {
  std::size_t const count = items.size();
  check_file(std::fwrite(&count, sizeof count, 1, file) == 1);
  if constexpr (std::is_same_v<Items, std::vector<std::string>>) {
    for (std::string const& text : items) write_items(text, file);
  } else if (count > 0) {
    check_file(std::fwrite(items.data(), sizeof items[0], count, file) == count);
  }
}

template <class Items>
void append_items(Items& items, std::FILE* file) {
  std::size_t count = 0;
  check_file(std::fread(&count, sizeof count, 1, file) == 1);
  items.resize(items.size() + count);
  std::span const more = std::span(items).last(count);
  if constexpr (std::is_same_v<Items, std::vector<std::string>>) {
    for (std::string& text : more) append_items(text, file);
  } else if (count > 0) {
    check_file(std::fread(more.data(), sizeof more[0], count, file) == count);
  }
}

}  // namespace

void KeptRows::add(std::string const& label, ResultRows rows) {
  std::lock_guard const lock(mutex_);
  Kept& kept = kept_[label];
  if (!kept.file) kept.file.reset(std::tmpfile());
  check_file(kept.file != nullptr);
  for (ResultRows::Column& column : rows.columns)
    std::visit([&](auto& cells) { write_items(std::exchange(cells, {}), kept.file.get()); }, column.cells);
  kept.empty = std::move(rows);
  ++kept.parts;
}

std::optional<ResultRows> KeptRows::read(std::string const& label, bool takes) {
  std::lock_guard const lock(mutex_);
  auto const found = kept_.find(label);
  if (found == kept_.end()) return std::nullopt;
  auto& [empty, file, parts] = found->second;
  ResultRows rows = empty;
  if (!file) return rows;
  check_file(std::fseek(file.get(), 0, SEEK_SET) == 0);
  for (std::size_t part = 0; part < parts; ++part) {
    for (ResultRows::Column& column : rows.columns)
      std::visit([from = file.get()](auto& cells) { append_items(cells, from); }, column.cells);
  }
  check_file(std::fseek(file.get(), 0, SEEK_END) == 0);
  if (takes) file.reset(), parts = 0;
  return rows;
}

void KeptRows::forget(std::string const& label) {
  std::lock_guard const lock(mutex_);
  kept_.erase(label);
}

}  // namespace freshet::python
