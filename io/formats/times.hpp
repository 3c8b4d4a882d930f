// Times as numbers and as dates.
#pragma once

#include <span>

#include "io/source.hpp"

namespace freshet {

// With the year first, or the month by name. In seconds.
std::optional<double> as_date(std::string_view field);

class TimeReader {
 public:
  // Throws UsageError.
  explicit TimeReader(Reading const& reading);

  [[nodiscard]] bool is_plain() const { return !has_unit_ && format_.empty(); }
  // How many words a date has, if the format says.
  [[nodiscard]] std::size_t words() const;
  [[nodiscard]] std::optional<double> read(std::string_view field) const;
  // Why that gave nothing.
  [[nodiscard]] std::string complaint(std::string_view field) const;
  [[nodiscard]] double seconds_in(double number) const { return number * times_ / over_; }

  // A notice, if the first fields of a column with that name look like numbers that are not seconds.
  [[nodiscard]] std::optional<std::string> doubt(std::span<std::string const> fields, std::string_view column,
                                                 std::optional<double> window) const;

 private:
  bool has_unit_;
  double times_ = 1;
  double over_ = 1;
  std::string format_;
};

}  // namespace freshet
