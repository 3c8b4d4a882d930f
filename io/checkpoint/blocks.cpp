#include "io/checkpoint/blocks.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <freshet/error.hpp>

namespace freshet {
namespace {

constexpr std::string_view kMagic = "FRESHET\n";
constexpr std::uint64_t kFormatVersion = 3;
constexpr std::uint64_t kLongestBlock = 1 << 26;
// On many file systems a journal's sync has to wait for these bytes too.
constexpr std::uint64_t kMostUnsynced = 8 << 20;

std::uint64_t checksum(std::string_view block, Seal const& before) {
  return XXH3_64bits_withSeed(block.data(), block.size(), before.checksum);
}

}  // namespace

BlockWriter::BlockWriter(std::string path) : file_(std::move(path), Access::owner) {
  std::string head(kMagic);
  put(head, kFormatVersion);
  file_.write(head);
  seal_.bytes = head.size();
}

void BlockWriter::write(std::string_view block) {
  std::string head;
  put<std::uint64_t>(head, block.size());
  std::uint64_t const sum = checksum(block, seal_);
  put(head, sum);
  file_.write(head);
  file_.write(block);
  seal_ = {seal_.bytes + head.size() + block.size(), sum};
  if (seal_.bytes - synced_ < kMostUnsynced) return;
  file_.sync();
  synced_ = seal_.bytes;
}

Seal BlockWriter::commit() {
  file_.sync();
  file_.commit();
  return seal_;
}

BlockReader::BlockReader(std::string path) : path_(std::move(path)) {
  try {
    file_.emplace(path_);
  } catch (Error const& error) {
    throw Error(fmt::format("{}: {}", path_, error.what()));
  }
  read(kMagic.size() + sizeof kFormatVersion);
  if (take_bytes(kMagic.size()) != kMagic) refuse("it does not start as a checkpoint does");
  version_ = take<std::uint64_t>();
  if (version_ < 1 || version_ > kFormatVersion) {
    throw Error(fmt::format("{} has format version {}, and this Freshet reads versions 1 to {}", path_,
                            version_, kFormatVersion));
  }
}

bool BlockReader::next_block() {
  if (seal_.bytes == file_->size()) return false;
  std::uint64_t const start = seal_.bytes;
  read(2 * sizeof(std::uint64_t));
  auto const length = take<std::uint64_t>();
  auto const expected = take<std::uint64_t>();
  if (length > kLongestBlock) refuse(fmt::format("the block at byte {} is too long", start));
  read(length);
  seal_.checksum = checksum(block_, seal_);
  if (seal_.checksum != expected) refuse(fmt::format("the block at byte {} fails its checksum", start));
  return true;
}

std::string_view BlockReader::take_bytes(std::size_t count) {
  if (count > rest_.size()) refuse("a block ends too soon");
  std::string_view const bytes = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return bytes;
}

void BlockReader::refuse(std::string_view damage) const {
  throw Error(fmt::format("{} is damaged: {}", path_, damage));
}

void BlockReader::read(std::uint64_t bytes) {
  if (bytes > file_->size() - seal_.bytes) refuse("it is cut off");
  block_.resize(bytes);
  file_->read_at(seal_.bytes, block_);
  seal_.bytes += bytes;
  rest_ = block_;
}

}  // namespace freshet
