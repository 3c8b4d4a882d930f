// What an edge holds, and a change to that.
#pragma once

#include <freshet/types.hpp>

namespace freshet {

struct EdgeValues {
  double weight = 1;
  double time = kNoTime;   // the latest among its insertions
  double first = kNoTime;  // the earliest that Repeats has, or else `time`. The log does not keep it

  bool operator==(EdgeValues const&) const = default;
};

// A change to a half, with what the half held before it. That means nothing if the half was inserted.
struct LoggedValues : LoggedHalf {
  EdgeValues before;
};

// How much a store knows of its edges' times.
enum class KeptTimes : std::uint64_t { none, latest, all };

// For readers that follow each of an edge's times. They come after their half, and leave before it.
struct TimeChange {
  enum class Kind : std::uint8_t { none, came, left };

  Kind kind = Kind::none;
  double time = kNoTime;  // an edge without a time has this one
};

// A half came, went or got other values; one of its times came or left; or its row came to exist.
struct Revision {
  LoggedHalf half;
  bool lasts = false;  // it was there before, and is after. Then it does not count as inserted
  Instant at;          // exact only if a reader needs positions; otherwise the batch's end, without a clock
  EdgeValues before;
  EdgeValues after;
  TimeChange time_change{};

  [[nodiscard]] bool is_birth() const { return half.neighbour == Vertex(half.row); }
  [[nodiscard]] bool was_present() const { return !half.inserted; }
  [[nodiscard]] bool is_present() const { return half.inserted || lasts; }
  [[nodiscard]] std::optional<EdgeValues> if_present_before() const {
    return was_present() ? std::optional(before) : std::nullopt;
  }
  [[nodiscard]] double gained_weight() const {
    return (is_present() ? after.weight : 0) - (was_present() ? before.weight : 0);
  }
};

}  // namespace freshet
