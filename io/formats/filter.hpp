// The tests of --where.
#pragma once

#include "io/formats/columns.hpp"

namespace freshet {

class Filter {
 public:
  // Throws UsageError.
  explicit Filter(std::vector<std::string> const& tests);

  [[nodiscard]] bool is_empty() const { return tests_.empty(); }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::vector<std::size_t> places() const;

  // Finds each test's column by its name in the header, by its role, or by its number from 1. Returns one
  // that there is not.
  std::optional<std::string> locate(Columns const& columns);
  // A missing field is empty. One that is no number fails a test of numbers.
  [[nodiscard]] bool passes(std::span<std::string_view const> row) const;

 private:
  struct Test {
    std::string column;
    std::string relation;
    std::string text;
    double number = 0;
    std::size_t place = Columns::kNone;
  };

  std::vector<Test> tests_;
};

}  // namespace freshet
