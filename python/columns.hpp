// Columns of Python's, in a form that can be read without the GIL. A column of one value stands for every
// row.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <pybind11/pybind11.h>

namespace freshet::python {

// A contiguous array of that type.
template <class Number>
class Numbers {
 public:
  explicit Numbers(pybind11::buffer const& array) : buffer_(array.request()) {
    if (buffer_.ndim != 1 || buffer_.itemsize != sizeof(Number) ||
        (buffer_.size > 1 && buffer_.strides[0] != sizeof(Number)))
      throw pybind11::type_error("a column is not a contiguous array of 8-byte numbers");
  }

  [[nodiscard]] std::size_t size() const { return buffer_.size; }
  Number operator[](std::size_t row) const {
    return static_cast<Number const*>(buffer_.ptr)[buffer_.size == 1 ? 0 : row];
  }

 private:
  pybind11::buffer_info buffer_;
};

class Names {
 public:
  using Digits = std::array<char, 20>;

  // From an array of int64 or a tuple of strings. Throws Error, with the row, for a string that is no name.
  Names(pybind11::object const& column, std::string_view title);

  [[nodiscard]] std::size_t size() const { return integers_ ? integers_->size() : texts_.size(); }
  std::string_view at(std::size_t row, Digits& room) const;

 private:
  std::optional<Numbers<std::int64_t>> integers_;
  pybind11::object strings_;  // which hold the texts
  std::vector<std::string_view> texts_;
};

}  // namespace freshet::python
