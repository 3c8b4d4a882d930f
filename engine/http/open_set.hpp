// The set of vertices that one analysis's alerts add up to: who has a path, is above the limit, or is in an
// incident. Rank 0 keeps it from the events, so a question costs the analysis nothing.
#pragma once

#include <mutex>
#include <span>
#include <unordered_set>

#include <nlohmann/json_fwd.hpp>

#include <freshet/events.hpp>

namespace freshet {

class OpenSet {
 public:
  // Which members to list. The one whose name is the text comes first, and then the newest.
  struct Choice {
    std::uint64_t count;
    std::uint64_t skip = 0;
    std::string text{};  // that their names hold, in either case
    bool is_whole_name = false;
  };

  // From the publisher's thread. Neither waits for a search.
  void note(AlertEvent const& alert);
  void note(ResultEvent const& result);

  // From any thread. It never shows some of the alerts at a position without the others.
  [[nodiscard]] nlohmann::ordered_json list(Choice const& choice);
  // Whether the analysis has a set, and is past its round 0. Of one that is not built in, only an alert shows
  // that it has.
  [[nodiscard]] bool is_ready() const;

 private:
  enum class Traffic : std::uint8_t { none, in, out };  // a vertex can have an incident of each
  struct Member {
    std::string vertex;
    Position position;
    double clock;
    std::int64_t heard;  // in seconds of the wall clock
    std::uint32_t hash;  // of the vertex
    Traffic traffic;
    bool is_initial;
    bool is_in;
    bool is_target;
  };
  // In the hash table. With the hash beside it, a probe seldom has to read an entry.
  struct Place {
    std::uint32_t hash;
    std::uint32_t entry;  // an index of `members_` from 1, or 0 if the place is free
  };
  struct Span {
    Position first;
    Position last;
  };

  void take_in_if_due(std::unique_lock<std::mutex> handing_over);
  std::optional<Span> take_in();
  void apply(Member change);
  Place& place_of(std::uint32_t hash, std::string_view vertex, Traffic traffic);
  void prefetch_place(std::span<Member const> members, std::size_t at) const;
  void pack();
  std::vector<Member const*> search(Choice const& choice);

  // On their way in. Whoever gets `mutex_` takes in those that are settled.
  mutable std::mutex handing_over_;
  std::vector<Member> changes_;
  std::size_t settled_ = 0;   // of those
  Position latest_{};         // of an alert
  std::optional<Span> span_;  // of what is settled, from round 0 on
  bool is_set_ = false;

  // One array, since a search reads it all. Those that have left stay until the next pack().
  std::mutex mutex_;
  std::vector<Member> members_;
  std::uint64_t count_ = 0;
  std::vector<Place> places_ = std::vector<Place>(1);
  std::unordered_set<std::string> targets_;  // which are no members
};

}  // namespace freshet
