// The frame of a checkpoint's files: a version, then checksummed blocks. See docs/checkpoints.md.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "base/packing.hpp"
#include "io/output/files.hpp"

namespace freshet {

static_assert(std::endian::native == std::endian::little, "checkpoints hold numbers as they are in memory");

// Tells a file from any other. Each block's checksum is seeded with the one before; this is the last.
struct Seal {
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;

  bool operator==(Seal const&) const = default;
};

class BlockWriter {
 public:
  explicit BlockWriter(std::string path);

  void write(std::string_view block);
  // The file gets its name, once its bytes are on the disk.
  Seal commit();

 private:
  WholeFile file_;
  Seal seal_;
  std::uint64_t synced_ = 0;  // bytes
};

// Every failure throws Error, with the file's name and what is wrong with it.
class BlockReader {
 public:
  explicit BlockReader(std::string path);

  // Reads and checks a block. False at the file's end.
  bool next_block();
  [[nodiscard]] bool has_more_in_block() const { return !rest_.empty(); }
  std::string_view take_bytes(std::size_t count);
  std::string_view take_rest() { return take_bytes(rest_.size()); }
  template <class T>
  T take() {
    T value;
    std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
    return value;
  }

  [[nodiscard]] std::uint64_t version() const { return version_; }
  // Of what has been read.
  [[nodiscard]] Seal seal() const { return seal_; }
  [[noreturn]] void refuse(std::string_view damage) const;

 private:
  void read(std::uint64_t bytes);

  std::string path_;
  std::optional<File> file_;
  Seal seal_;
  std::uint64_t version_ = 0;
  std::string block_;
  std::string_view rest_;
};

}  // namespace freshet
