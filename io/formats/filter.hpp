// The tests of --where.
#pragma once

#include "io/formats/columns.hpp"
#include "io/formats/times.hpp"
#include "io/speller.hpp"
#include "partition/name_set.hpp"

namespace freshet {

class Filter {
 public:
  // Takes the reading's tests. Throws UsageError.
  explicit Filter(Reading const& reading);

  [[nodiscard]] bool is_empty() const { return tests_.empty(); }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::vector<std::size_t> places() const;

  // Finds each test's column by its name in the header, by its role, or by its number from 1. Returns one
  // that there is not.
  std::optional<std::string> locate(Columns const& columns);
  // A missing field is empty. One that is no number or time fails a test of order.
  [[nodiscard]] bool passes(std::span<std::string_view const> row) const;

 private:
  struct Test {
    std::string column;
    std::string relation;  // `in` and `not in` count as = and !=
    std::vector<std::string> texts{};
    std::vector<Subnet> subnets{};
    double bound = 0;
    double length = 0;  // of the bound, if it is a whole day
    bool is_of_dates = false;
    bool is_of_names = false;
    std::size_t place = Columns::kNone;
    std::size_t day = Columns::kNone;  // that completes its time of day
  };

  static void add_value(Test& test, std::string const& value);
  [[nodiscard]] Test parse(std::string const& text, Reading const& reading) const;
  [[nodiscard]] bool has_value(Test const& test, std::string_view field) const;

  Speller speller_;
  TimeReader times_;
  char decimal_mark_;
  std::vector<Test> tests_;
};

}  // namespace freshet
