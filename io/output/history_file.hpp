// LABEL.history.csv: the rows of all rounds of an analysis.
#pragma once

#include <optional>

#include "io/output/row_file.hpp"

namespace freshet {

class HistoryFile : public RowFile {
 public:
  // `header` is a result's, with its line end. If an earlier run left the same, its whole rows from before
  // `start` stay.
  HistoryFile(std::string const& path, std::string const& header, Position start);

  // The columns before each of a round's rows.
  static std::string prefix(std::uint64_t round, Position first, Position last, std::optional<double> clock);
};

}  // namespace freshet
