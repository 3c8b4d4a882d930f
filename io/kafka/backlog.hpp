// A topic's messages that have been fetched and not yet read, merged in the order in which they were
// produced.
//
// Brokers give a megabyte of one partition and then of the next. Under a window, the first would take the
// clock past the lines of the others.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "io/transport/offsets.hpp"

namespace freshet {

class TopicBacklog {
 public:
  // Messages of one line each that follow each other in a partition, or else one message, or none.
  struct Run {
    std::int32_t partition;
    Offset start;
    std::uint64_t lines = 0;
    bool is_one_message = false;
  };
  struct Stretch {
    Run run;
    std::int64_t timestamp = INT64_MIN;
    std::string text{};
    bool is_at_end = false;  // of what its partition has for now
  };

  void expect(std::size_t partitions) { partitions_.resize(partitions); }
  void add(Stretch stretch);
  [[nodiscard]] bool is_full() const;
  // False while it is empty, or a partition that may have earlier messages is yet to give them.
  [[nodiscard]] bool is_ready() const;
  // Appends the earliest lines to `text`, until that has about so many bytes.
  void take(std::string& text, std::size_t bytes, std::deque<Run>& runs);
  // No more will come.
  void close() { is_closed_ = true; }

 private:
  struct Partition {
    std::deque<Stretch> stretches;
    bool is_at_end = false;
    Stopwatch since_news;
  };

  [[nodiscard]] bool is_awaited(Partition const& partition) const;

  std::deque<Partition> partitions_;
  std::size_t bytes_ = 0;
  bool is_closed_ = false;
};

}  // namespace freshet
