#include "io/journal/record.hpp"

#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <xxhash.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

#include "io/formats/format.hpp"

namespace freshet::journal {
namespace {

static_assert(sizeof(Head) == 64 && sizeof(Offset) == 16, "they are stored as they lie in memory");

constexpr std::string_view kSegmentName = "freshet-journal.";

// A change starts with a byte of these, and its Op in the lowest two bits.
enum Flag : std::uint8_t {
  kOpBits = 3,
  kHasWeight = 4,
  kHasTime = 8,
  kSameTime = 16,
  kIsEvent = 32,
  kIsOffset = 64
};
// A name starts with one of these, or with the number of bytes that an integer takes.
enum Spelling : std::uint8_t { kAddress = 9, kText = 10 };
constexpr std::size_t kMostBytesOfChange = 1 + 2 * 9 + 2 * sizeof(double);  // without texts

class Encoder {
 public:
  explicit Encoder(char* room) : at_(room) {}
  [[nodiscard]] char* end() const { return at_; }

  template <class T>
  void put(T value, std::size_t kept = sizeof(T)) {
    std::memcpy(at_, &value, sizeof value);
    at_ += kept;
  }
  void put(Name name) {
    if (name.is_text()) {
      put(kText);
      put(static_cast<std::uint16_t>(name.text.size()));
      at_ += name.text.copy(at_, name.text.size());
    } else if (name.code >= kAddressTag) {
      put(kAddress);
      put(static_cast<std::uint32_t>(name.code));
    } else {
      auto const bytes = static_cast<std::uint8_t>((std::bit_width(name.code) + 7) / 8);
      put(bytes);
      put(name.code, bytes);
    }
  }

 private:
  char* at_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}
  [[nodiscard]] bool has_more() const { return !rest_.empty(); }

  template <class T>
  T take(std::size_t kept = sizeof(T)) {
    T value{};
    std::memcpy(&value, take_bytes(kept).data(), kept);
    return value;
  }
  PackedName take_name(TextPool& texts) {
    auto const spelling = take<std::uint8_t>();
    if (spelling == kText) return texts.pack(take_bytes(take<std::uint16_t>()));
    if (spelling == kAddress) return PackedName::address(take<std::uint32_t>());
    auto const integer = spelling < kAddress ? take<std::uint64_t>(spelling) : kAddressTag;
    if (integer >= kAddressTag) throw Error("a record holds something that is no name");
    return PackedName::integer(integer);
  }
  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) throw Error("a record ends in the middle of a change");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

 private:
  std::string_view rest_;
};

}  // namespace

std::string frame_of(Record const& record) {
  std::uint64_t const of_head = XXH3_64bits(&record.head, sizeof record.head);
  std::string frame(kMarker);
  put<std::uint64_t>(frame, XXH3_64bits_withSeed(record.changes.data(), record.changes.size(), of_head));
  put(frame, record.head);
  return frame;
}

std::optional<Head> head_in(std::string_view frame) {
  if (frame.size() < kFrameBytes || !frame.starts_with(kMarker)) return std::nullopt;
  return Decoder(frame.substr(kFrameBytes - sizeof(Head))).take<Head>();
}

std::string segment_path(std::string const& folder, std::uint64_t number) {
  return fmt::format("{}/{}{}", folder, kSegmentName, number);
}

std::vector<std::string> segments_in(std::string const& folder) {
  std::map<std::uint64_t, std::string> found;
  for (auto const& file : std::filesystem::directory_iterator(folder)) {
    std::string const name = file.path().filename();
    if (!name.starts_with(kSegmentName)) continue;
    if (auto const number = parse_count(name.substr(kSegmentName.size()))) found[*number] = file.path();
  }
  std::vector<std::string> paths;
  paths.reserve(found.size());
  for (auto const& [number, path] : found) paths.push_back(path);
  return paths;
}

void encode(ChangeBlock const& block, std::vector<char>& bytes) {
  std::size_t most = block.changes.size() * kMostBytesOfChange;
  if (!block.texts.bytes.empty()) {
    for (Change const& change : block.changes)
      most += block.texts.unpack(change.source).text.size() + block.texts.unpack(change.target).text.size();
  }
  std::size_t const start = bytes.size();
  bytes.resize(start + most);
  Encoder out(bytes.data() + start);
  double before = kNoTime;
  for (std::size_t i = 0; i < block.changes.size(); ++i) {
    Change const& change = block.changes[i];
    double const weight = block.weights.empty() ? 1 : block.weights[i];
    double const time = block.times.empty() ? kNoTime : block.times[i];
    bool const is_same = std::bit_cast<std::uint64_t>(time) == std::bit_cast<std::uint64_t>(before);
    int const timing = time == kNoTime ? 0 : is_same ? kSameTime : kHasTime;
    out.put(static_cast<std::uint8_t>(static_cast<int>(change.op) | (weight != 1 ? kHasWeight : 0) | timing |
                                      (change.is_event ? kIsEvent : 0)));
    out.put(block.texts.unpack(change.source));
    out.put(block.texts.unpack(change.target));
    if (weight != 1) out.put(weight);
    if (timing == kHasTime) out.put(before = time);
  }
  bytes.resize(out.end() - bytes.data());
}

void encode(Offsets const& offsets, std::vector<char>& bytes) {
  std::string all;
  for (auto const& [key, offset] : offsets) {
    put(all, kIsOffset);
    put(all, static_cast<std::uint8_t>(key.first.size()));
    all += key.first;
    put(all, key.second);
    put(all, offset);
  }
  bytes.insert(bytes.end(), all.begin(), all.end());
}

void decode(std::string_view bytes, std::uint64_t skipped, ChangeBlock& block, Offsets& offsets) {
  block.clear();
  double time = kNoTime;
  Decoder in(bytes);
  for (std::uint64_t i = 0; in.has_more(); ++i) {
    auto const flags = in.take<std::uint8_t>();
    if (flags == kIsOffset) {
      std::string const topic(in.take_bytes(in.take<std::uint8_t>()));
      auto const partition = in.take<std::int32_t>();
      offsets[{topic, partition}] = in.take<Offset>();
      continue;
    }
    PackedName const source = in.take_name(block.texts);
    PackedName const target = in.take_name(block.texts);
    double const weight = (flags & kHasWeight) != 0 ? in.take<double>() : 1;
    if ((flags & kHasTime) != 0) time = in.take<double>();
    if (i >= skipped)
      add_change(block, {source, target, static_cast<Op>(flags & kOpBits), (flags & kIsEvent) != 0}, weight,
                 (flags & (kHasTime | kSameTime)) != 0 ? time : kNoTime);
  }
  level(block);
}

}  // namespace freshet::journal
