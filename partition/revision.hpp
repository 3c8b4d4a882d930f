// What an edge holds, and a change to that.
#pragma once

#include <freshet/types.hpp>

namespace freshet {

struct EdgeValues {
  double weight = 1;
  double time = kNoTime;   // the latest among its insertions
  double first = kNoTime;  // the earliest, if the store keeps that, and otherwise `time`

  bool operator==(EdgeValues const&) const = default;
};

// How much a store knows of its edges' times.
enum class KeptTimes : std::uint64_t { none, latest, spans };

// A half came, went or got other values; or its row came to exist.
struct Revision {
  LoggedHalf half;
  bool lasts = false;  // it was there before, and is after. Then it does not count as inserted
  Instant at;          // exact only if a reader needs positions; otherwise the batch's end, without a clock
  EdgeValues before;
  EdgeValues after;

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
