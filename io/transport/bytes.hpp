// Bytes from files and pipes. Failures throw Error with the cause alone; callers add the file's name.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace freshet {

// How long a read waits for a live source.
inline constexpr int kPatienceMs = 50;

// Throws Error: "`what`: " and the meaning of errno.
[[noreturn]] void throw_errno(std::string_view what);

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  // Leaves the closing to the caller.
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

class Bytes {
 public:
  virtual ~Bytes() = default;

  // Fills the front of `room` and returns how much: 0 if nothing came in time, and nothing at the end.
  virtual std::optional<std::size_t> read(std::span<char> room) = 0;
};

// A path, or `-` for standard input. A FIFO opens without waiting for a writer.
class File final : public Bytes {
 public:
  explicit File(std::string const& location);

  std::optional<std::size_t> read(std::span<char> room) override;
  // Fills all of `room` from a regular file.
  void read_at(std::uint64_t offset, std::span<char> room) const;

  [[nodiscard]] bool live() const { return live_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  Descriptor descriptor_;
  bool live_ = false;
  std::uint64_t size_ = 0;
};

}  // namespace freshet
