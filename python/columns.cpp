#include "columns.hpp"

#include <charconv>

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/io.hpp>

namespace freshet::python {

Names::Names(pybind11::object const& column, std::string_view title) {
  if (!pybind11::isinstance<pybind11::tuple>(column)) {
    integers_.emplace(column);
    return;
  }
  strings_ = column;
  std::size_t row = 0;
  try {
    texts_.reserve(pybind11::len(column));
    for (pybind11::handle const item : pybind11::tuple(column)) {
      Py_ssize_t size = 0;
      char const* const text = PyUnicode_AsUTF8AndSize(item.ptr(), &size);
      if (text == nullptr) {
        row = texts_.size();
        throw Error(pybind11::error_already_set().what());
      }
      texts_.emplace_back(text, size);
    }
    pybind11::gil_scoped_release const unlocked;
    for (; row < texts_.size(); ++row) check_name(texts_[row]);
  } catch (Error const& error) {
    throw UsageError(fmt::format("{}, row {}: {}", title, row, error.what()));
  }
}

std::string_view Names::at(std::size_t row, Digits& room) const {
  if (!integers_) return texts_[texts_.size() == 1 ? 0 : row];
  return {room.data(), std::to_chars(room.data(), room.data() + room.size(), (*integers_)[row]).ptr};
}

}  // namespace freshet::python
