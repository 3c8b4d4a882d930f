#include "io/transport/lines.hpp"

#include <algorithm>

namespace freshet {
namespace {

// The place of the first CR or LF, or the text's size.
std::size_t line_length(std::string_view text) {
  constexpr std::size_t window = 256;  // so that text without one of the two is not searched to its end
  for (std::size_t at = 0; at < text.size(); at += window) {
    std::string_view const part = text.substr(at, window);
    std::string_view const line = part.substr(0, part.find('\n'));
    std::size_t const length = std::min(line.find('\r'), line.size());
    if (length < part.size()) return at + length;
  }
  return text.size();
}

class ByteLines final : public Lines {
 public:
  ByteLines(std::unique_ptr<Bytes> bytes, std::size_t longest_line)
      : bytes_(std::move(bytes)), buffer_(longest_line) {}

  Chunk next() override {
    if (auto const got = bytes_->read(buffer_.room(width_))) return {buffer_.add(*got)};
    return {.text = buffer_.rest(), .last = true, .unended = !buffer_.rest().empty()};
  }
  void set_width(std::size_t bytes) override { width_ = bytes; }

 private:
  std::size_t width_ = kChunkBytes;
  std::unique_ptr<Bytes> bytes_;
  LineBuffer buffer_;
};

}  // namespace

std::string_view take_line(std::string_view& text) {
  std::string_view const line = text.substr(0, line_length(text));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::span<char> LineBuffer::room(std::size_t bytes) {
  if (begin_ > 0) std::char_traits<char>::move(bytes_.data(), bytes_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (bytes_.size() < end_ + bytes) bytes_.resize(end_ + bytes);
  return std::span(bytes_).subspan(end_, bytes);
}

std::string_view LineBuffer::add(std::size_t count) {
  if (count == 0) return {};
  std::string_view fresh(bytes_.data() + end_, count);
  end_ += count;
  bool const follows_cr = std::exchange(after_cr_, fresh.ends_with('\r'));
  if (dropping_ || (follows_cr && fresh.starts_with('\n'))) {
    dropping_ = line_length(fresh) == count;
    take_line(fresh);
    begin_ = end_ - fresh.size();
  }
  std::size_t const last_end = fresh.find_last_of("\r\n");
  std::size_t stop = last_end == std::string_view::npos ? begin_ : end_ - fresh.size() + last_end + 1;
  if (end_ - stop > longest_line_) {
    dropping_ = true;
    stop = end_;
  }
  std::string_view const lines(bytes_.data() + begin_, stop - begin_);
  begin_ = stop;
  return lines;
}

std::unique_ptr<Lines> lines_of(std::unique_ptr<Bytes> bytes, std::size_t longest_line) {
  return std::make_unique<ByteLines>(std::move(bytes), longest_line);
}

std::string_view Stripes::read(std::uint64_t stripe) {
  // From the byte before the stripe, which tells whether a line starts with it.
  std::size_t const lead = stripe > 0 ? 1 : 0;
  std::uint64_t const from = begin_ + stripe * width_ - lead;
  std::size_t const in_file = file_.size() - from;
  std::size_t const own = std::min(lead + width_, in_file);
  for (std::size_t beyond = 1024;; beyond *= 4) {
    bytes_.resize(std::min(own + beyond, in_file));
    file_.read_at(from, bytes_);
    std::string_view first = bytes_;
    if (lead > 0) take_line(first);
    if (bytes_.size() - first.size() >= own) return {};
    std::string_view after = std::string_view(bytes_).substr(own - 1);
    take_line(after);
    if (!after.empty() || bytes_.size() == in_file || beyond > longest_line_) {
      return first.substr(0, first.size() - after.size());
    }
  }
}

}  // namespace freshet
