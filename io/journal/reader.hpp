// Reads a journal back, as far as it is whole.
#pragma once

#include "io/journal/record.hpp"

namespace freshet::journal {

class Reader {
 public:
  // For what follows a checkpoint at `saved`.
  Reader(std::string const& folder, Position saved) : paths_(segments_in(folder)), read_(saved) {}

  // The next record with positions that are new. It is valid until the next call. Nothing at the end, or at a
  // tail that a crash has torn. Throws Error for any other damage.
  std::optional<Record> next();
  // What that tail took.
  [[nodiscard]] std::uint64_t dropped_bytes() const { return dropped_bytes_; }

 private:
  bool open_next();
  std::string_view read(std::uint64_t offset, std::uint64_t most, std::string& room) const;
  std::optional<Record> record_at(std::uint64_t offset);
  std::uint64_t find_record(std::uint64_t from);
  bool is_unwritten(std::uint64_t from, std::uint64_t to);
  void drop_tail(std::string const& damage);

  std::vector<std::string> paths_;
  std::size_t opened_ = 0;
  std::optional<File> file_;
  std::uint64_t offset_ = 0;
  Position read_;
  std::string changes_;
  std::uint64_t dropped_bytes_ = 0;
};

}  // namespace freshet::journal
