// Rank 0's LABEL.csv of an analysis that gives rows as the run goes. Spelling them takes about as long as
// making them, so many at a time are written by another thread.
#pragma once

#include <future>

#include <freshet/engine.hpp>

#include "io/output/row_file.hpp"

namespace freshet {

// For one thread at a time. A call may throw the Error of an earlier write.
class RowWriter {
 public:
  RowWriter(std::string const& path, std::vector<std::string> const& columns, RowFile::Kept kept);

  void write(ResultRows rows);
  void write(RowFile const& rows) { file_.write(rows); }
  // Waits until the file has them all.
  void flush();
  // Waits until they are on the disk too, and returns the file's size.
  std::uint64_t sync() { return flush(), file_.sync(); }

 private:
  RowFile file_;
  std::string text_;
  std::future<void> writing_;
};

}  // namespace freshet
