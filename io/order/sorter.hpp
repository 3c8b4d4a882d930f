// Sorts any number of changes in bounded memory: in runs of about 16 MB, which go to a temporary file and are
// merged.
#pragma once

#include <optional>
#include <vector>

#include "io/transport/bytes.hpp"
#include "partition/change.hpp"

namespace freshet {

class ChangeSorter {
 public:
  // Takes change `i` of the block. Equal keys keep their order. Throws Error if the disk is full.
  void add(double key, ChangeBlock const& block, std::size_t i);
  // After the last. Once all have been taken, more can be added.
  void finish();

  // After finish(): whether there are any left, and the next `most` of them.
  [[nodiscard]] bool has_more() const { return !heap_.empty(); }
  void take(std::size_t most, ChangeBlock& block);

 private:
  // The key in an order-keeping integer, and below it a place that breaks ties.
  __extension__ using Ordinal = unsigned __int128;
  struct Record;
  struct Run {
    std::uint64_t next = 0;  // the part of the file that is still to be read
    std::uint64_t end = 0;
    std::vector<char> bytes{};
    std::size_t at = 0;  // the next record
  };

  std::vector<char> sort_records();
  void spill();
  bool load(Run& run);

  std::vector<char> records_;
  std::vector<Ordinal> order_;
  std::optional<Descriptor> file_;
  std::uint64_t file_bytes_ = 0;
  std::vector<Run> runs_;
  std::vector<Ordinal> heap_;  // of each run's next record
};

}  // namespace freshet
