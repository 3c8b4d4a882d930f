// The journal's files and records. See docs/checkpoints.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/checkpoint/manifest.hpp"

namespace freshet::journal {

// One piece of a live stream, or a batch of a file, which has no changes with it, since the file can be read
// again. A record with no positions only says how far the journal has been synced.
struct Head {
  std::uint64_t stream = 0;  // among the run's
  Position base{};           // before the first change
  Bookmark end;
  Position durable{};        // when this was written
  std::uint64_t length = 0;  // of the changes that follow, in bytes

  [[nodiscard]] bool has_positions() const { return end.position > base; }
};

struct Record {
  Head head;
  std::string_view changes;
};

// What a record starts with, and the bytes that it takes before its changes.
inline constexpr std::string_view kMarker = "\xf7REC\r\n\x1a\n";
inline constexpr std::size_t kFrameBytes = kMarker.size() + sizeof(std::uint64_t) + sizeof(Head);
std::string frame_of(Record const& record);
// The head that `frame` gives, unchecked. Nothing if it has no marker.
std::optional<Head> head_in(std::string_view frame);

// The journal is a row of segments, with rising numbers. Each starts with these bytes.
inline constexpr std::string_view kMagic = "FRESHETJ";
inline constexpr std::uint64_t kVersion = 2;
inline constexpr std::size_t kStartBytes = kMagic.size() + sizeof kVersion;
std::string segment_path(std::string const& folder, std::uint64_t number);
std::vector<std::string> segments_in(std::string const& folder);

// Appends the changes. What several calls have appended can be decoded at once.
void encode(ChangeBlock const& block, std::vector<char>& bytes);
// After those: the offsets that have moved since the record before.
void encode(Offsets const& offsets, std::vector<char>& bytes);
// Leaves out the first `skipped` changes, and brings `offsets` up to date. Throws Error.
void decode(std::string_view bytes, std::uint64_t skipped, ChangeBlock& block, Offsets& offsets);

}  // namespace freshet::journal
