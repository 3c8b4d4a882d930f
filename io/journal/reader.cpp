// A kill tears the last record. A power cut can also leave out any sector that was not synced, and keep later
// ones. So whole records may follow a torn tail, but only past bytes that were never written, and none of
// them can say that the torn one was synced.
#include "io/journal/reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <freshet/error.hpp>

namespace freshet::journal {
namespace {

constexpr std::uint64_t kSector = 512;
constexpr std::uint64_t kZeros = 16;
constexpr std::uint64_t kSearched = 1 << 20;  // bytes at a time

}  // namespace

std::optional<Record> Reader::next() {
  while ((file_ && offset_ < file_->size()) || open_next()) {
    if (offset_ == file_.value().size()) continue;
    std::optional<Record> const record = offset_ > 0 ? record_at(offset_) : std::nullopt;
    if (!record) {
      drop_tail(offset_ > 0 ? fmt::format("the record at byte {} fails its checksum", offset_)
                            : "it does not start as a journal does");
    } else if (record->head.has_positions() && record->head.base > read_) {
      drop_tail(fmt::format("the changes from position {} to {} are missing before it", number(read_) + 1,
                            number(record->head.base)));
    } else {
      offset_ += kFrameBytes + record->changes.size();
      if (record->head.end.position <= read_) continue;
      read_ = record->head.end.position;
      return record;
    }
  }
  return std::nullopt;
}

// Goes past the segment's start, if that is whole.
bool Reader::open_next() {
  file_.reset();
  if (opened_ == paths_.size()) return false;
  std::string const& path = paths_[opened_++];
  try {
    file_.emplace(path);
  } catch (Error const& error) {
    throw Error(fmt::format("{}: {}", path, error.what()));
  }
  std::string start;
  offset_ = read(0, kStartBytes, start).starts_with(kMagic) && start.size() == kStartBytes ? kStartBytes : 0;
  std::uint64_t version = kVersion;
  if (offset_ > 0) std::memcpy(&version, &start[kMagic.size()], sizeof version);
  if (version < 1 || version > kVersion)
    throw Error(fmt::format("{} has journal version {}, and this Freshet reads versions 1 to {}", path,
                            version, kVersion));
  return true;
}

std::string_view Reader::read(std::uint64_t offset, std::uint64_t most, std::string& room) const {
  room.resize(std::min(most, file_.value().size() - offset));
  file_.value().read_at(offset, room);
  return room;
}

std::optional<Record> Reader::record_at(std::uint64_t offset) {
  std::string frame;
  std::optional<Head> const head = head_in(read(offset, kFrameBytes, frame));
  if (!head || head->length > file_.value().size() - offset - kFrameBytes) return std::nullopt;
  Record const record{*head, read(offset + kFrameBytes, head->length, changes_)};
  return frame_of(record) == frame ? std::optional(record) : std::nullopt;
}

// The offset of the next whole record, or the segment's size.
std::uint64_t Reader::find_record(std::uint64_t from) {
  std::string room;
  for (; from < file_.value().size(); from += kSearched) {
    std::string_view const bytes = read(from, kSearched + kMarker.size() - 1, room);
    for (std::size_t at = bytes.find(kMarker); at != std::string_view::npos;
         at = bytes.find(kMarker, at + 1)) {
      if (record_at(from + at)) return from + at;
    }
  }
  return file_.value().size();
}

// Whether these bytes reach the segment's end, or what they have of some sector ends in zeros.
bool Reader::is_unwritten(std::uint64_t from, std::uint64_t to) {
  if (from == to || to == file_.value().size()) return true;
  std::string room;
  for (std::uint64_t end = (from / kSector + 1) * kSector; end <= to;
       from = std::exchange(end, end + kSector)) {
    std::uint64_t const looked_at = std::min(end - from, kZeros);
    if (read(end - looked_at, looked_at, room).find_first_not_of('\0') == std::string_view::npos) return true;
  }
  return false;
}

// Throws if what follows shows that this is no tail.
void Reader::drop_tail(std::string const& damage) {
  std::string const path = paths_[opened_ - 1];
  bool is_tail = is_unwritten(offset_, find_record(offset_));
  do {
    dropped_bytes_ += file_.value().size() - offset_;
    while (is_tail && (offset_ = find_record(offset_)) < file_.value().size()) {
      Head const head = record_at(offset_).value().head;
      is_tail = head.durable <= read_;
      offset_ += kFrameBytes + head.length;
    }
    if (!is_tail) {
      throw Error(
          fmt::format("{} is damaged: {}. The journal is whole up to position {}; to give up the rest, cut "
                      "this file short there and remove any later one",
                      path, damage, number(read_)));
    }
  } while (open_next());
}

}  // namespace freshet::journal
