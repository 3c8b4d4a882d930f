// Text in chunks of whole lines. A line ends with LF, CRLF or a bare CR.
//
// A line longer than the limit is handed on as soon as it passes the limit, without its end, so that
// the parser refuses it and no buffer grows further.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/transport/bytes.hpp"
#include "io/transport/offsets.hpp"

namespace freshet {

// Chunks are about this large, unless their width is set.
inline constexpr std::size_t kChunkBytes = 1 << 18;

// Takes one line and its end off the front of `text`, and returns the line.
std::string_view take_line(std::string_view& text);

// Collects bytes and gives them back as whole lines. Views last until the next call of room().
class LineBuffer {
 public:
  explicit LineBuffer(std::size_t longest_line) : longest_line_(longest_line) {}

  std::span<char> room(std::size_t bytes = kChunkBytes);
  // The lines that are whole now that `count` bytes of room() are filled.
  std::string_view add(std::size_t count);
  // The line that has begun and not ended.
  [[nodiscard]] std::string_view rest() const { return {bytes_.data() + begin_, end_ - begin_}; }

 private:
  std::size_t longest_line_;
  std::string bytes_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool after_cr_ = false;  // an LF that comes next ends no line
  bool dropping_ = false;  // the rest of a line that is too long
};

struct Chunk {
  std::string_view text;  // lasts until the next chunk is read
  bool last = false;
  bool unended = false;        // the last line of `text` has no line end
  std::string_view cut_off{};  // a line in the middle of which its sender left; `text` is empty
  std::string_view notice{};   // for the user
};

class Lines {
 public:
  virtual ~Lines() = default;

  // Waits for a live source about kPatienceMs at most. Throws Error.
  virtual Chunk next() = 0;
  // Of later chunks.
  virtual void set_width(std::size_t /*bytes*/) {}
  // As for a Source.
  virtual void go_on_from(Offsets const& /*offsets*/) {}
  virtual Offsets offsets_after(std::uint64_t /*lines*/) { return {}; }
};

std::unique_ptr<Lines> lines_of(std::unique_ptr<Bytes> bytes, std::size_t longest_line);

// Listens on `HOST:PORT`, and gives the whole lines of all who connect. Never ends.
std::unique_ptr<Lines> listen_for_lines(std::string_view address, std::size_t longest_line);

// A regular file from `begin` on, cut into stripes. Each line belongs to the stripe in which it starts.
class Stripes {
 public:
  Stripes(File file, std::uint64_t begin, std::size_t longest_line, std::size_t width = kChunkBytes)
      : file_(std::move(file)), begin_(begin), longest_line_(longest_line), width_(width) {}

  [[nodiscard]] std::uint64_t count() const { return (file_.size() - begin_ + width_ - 1) / width_; }
  void set_width(std::size_t bytes) { width_ = bytes; }
  // The lines of one stripe. The view lasts until the next call.
  std::string_view read(std::uint64_t stripe);

 private:
  File file_;
  std::uint64_t begin_;
  std::size_t longest_line_;
  std::size_t width_;
  std::string bytes_;
};

}  // namespace freshet
