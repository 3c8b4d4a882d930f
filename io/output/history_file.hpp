// LABEL.history.csv: the rows of all rounds of an analysis.
#pragma once

#include <optional>

#include <freshet/types.hpp>

#include "io/output/files.hpp"

namespace freshet {

class HistoryFile {
 public:
  // `header` is a result's, with its line end. If an earlier run left the same, its whole rows from before
  // `start` stay.
  HistoryFile(std::string const& path, std::string const& header, Position start);

  // The columns before each of a round's rows.
  static std::string prefix(std::uint64_t round, Position first, Position last, std::optional<double> clock);

  void write(std::string_view rows) const { file_.write(rows); }
  void close() {
    file_.sync();
    file_.close();
  }

 private:
  OutputFile file_;
};

}  // namespace freshet
