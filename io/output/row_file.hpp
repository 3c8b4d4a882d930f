// A CSV file that grows with the stream, and whose rows each hold a position.
#pragma once

#include <freshet/types.hpp>

#include "io/output/files.hpp"

namespace freshet {

class RowFile {
 public:
  // Which of an earlier run's rows stay.
  struct Kept {
    Position before;
    int column = 0;           // that has the position
    std::uint64_t bytes = 0;  // a hint: where the first that does not stay was to begin
  };

  // `header` has its line end. A file with another one is replaced.
  RowFile(std::string const& path, std::string const& header, Kept kept);
  // One without a name, for rows whose own file is not open yet.
  RowFile() : RowFile(make_temporary_file()) {}

  void write(std::string_view rows) {
    file_.write(rows);
    size_ += rows.size();
  }
  // All that one without a name has.
  void write(RowFile const& rows);
  // Waits until it is on the disk, and returns its size.
  std::uint64_t sync() const { return file_.sync(), size_; }  // NOLINT(modernize-use-nodiscard)
  void close() {
    file_.sync();
    file_.close();
  }

 private:
  explicit RowFile(std::string const& temporary);

  OutputFile file_;
  std::optional<File> unnamed_;
  std::uint64_t size_ = 0;
};

}  // namespace freshet
