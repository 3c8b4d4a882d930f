// On rank 0: makes incidents of the insertions that are excessive at one end or both.
//
// An insertion belongs to one incident, so that a flood between two vertices is not told twice. If its other
// end is excessive too, the incident *explains* that. The victim of a flood is excessive at its ordinary
// insertions as well, and so gets an incident of its own only once those are many.
#pragma once

#include <list>
#include <map>
#include <unordered_map>

#include "kernels/bursts/scorer.hpp"

namespace freshet::bursts {

// The peers with the most insertions, in bounded memory (Metwally, Agrawal and El Abbadi's Space-Saving).
class Peers {
 public:
  void add(Name peer);
  // The busiest first. They are exact unless there were more than kCounted.
  [[nodiscard]] std::vector<std::string> chief() const;

  void save(std::string& bytes) const;
  void recall(Unpacker& bytes);

 private:
  static constexpr std::size_t kCounted = 32;
  static constexpr std::size_t kChief = 5;

  struct Count {
    std::uint64_t code;
    std::uint64_t at_most;
    std::uint64_t at_least;
  };

  std::vector<Count> counts_;
  std::vector<std::string> texts_;  // beside them
};

struct Excess {
  Instant at;
  Reading source;
  Reading target;
};

class Incidents {
 public:
  // An incident ends after that many seconds without an excess.
  explicit Incidents(double quiet) : quiet_(quiet) {}

  // These come in the order of their positions, a rise before an excess.
  void follow_clock(Instant rise);
  void add(Excess const& excess, Name source, Name target);
  std::vector<NamedAlert> take_alerts() { return std::exchange(alerts_, {}); }
  // An alert for each that goes on.
  [[nodiscard]] std::vector<NamedAlert> list_open() const;

  [[nodiscard]] std::int64_t total() const { return total_; }
  [[nodiscard]] std::int64_t open() const { return total_ - ended_; }
  // Those that go on, and the worst that have ended, by falling score.
  [[nodiscard]] Table table() const;

  void save(std::string& bytes) const;
  void recall(Unpacker& bytes);

 private:
  static constexpr std::size_t kMostKept = 10'000;

  // Checkpoints hold it as it lies in memory.
  struct Figures {
    std::uint64_t is_in;
    double since;
    double until;
    std::int64_t changes;
    double score;            // the highest
    std::int64_t explained;  // insertions. While there are any, it is no incident yet
  };
  struct Open {
    std::string vertex;
    Figures figures;
    Peers peers{};
  };
  struct Ended {
    std::string vertex;
    Figures figures;
    std::string peer;
  };
  using Places = std::array<std::unordered_map<std::uint64_t, std::list<Open>::iterator>, 2>;

  static NamedAlert start_of(Open const& incident, Instant at);
  Open& touch(bool is_in, Name vertex, double clock);
  void end(Open const& incident, Instant at);
  void keep(Ended incident);

  double quiet_;
  std::list<Open> open_;  // the longest quiet first
  Places places_;         // in there, by Side and name
  std::multimap<double, Ended, std::greater<>> worst_;
  std::int64_t total_ = 0;
  std::int64_t ended_ = 0;
  std::vector<NamedAlert> alerts_;
};

}  // namespace freshet::bursts
