// What the launcher has made of this process: its cores, and whether a person is watching.
#pragma once

#include <optional>
#include <string>

namespace freshet {

struct Cores {
  int allowed;  // that this rank may run on
  int share;    // of those and of its CPU quota, beside the other ranks of its host
  int unbound;  // its share if no rank were bound

  // Collective.
  static Cores find();

  // All of this rank's share, or a quarter if analyses run beside ingest.
  [[nodiscard]] int writers(bool beside_analyses) const;
  // For each analysis: this rank's share of the cores, less those that ingest keeps `busy`.
  [[nodiscard]] int workers(int analyses, int busy) const;
  // What to do if binding keeps this rank's `threads` from cores that stand idle.
  [[nodiscard]] std::optional<std::string> advice(int threads) const;
};

// Whether a launcher has started this process as one of a parallel job, and not as the first. Needs no MPI.
bool is_later_rank();

// The terminal's width, if standard output ends at one.
std::optional<int> terminal_width();

}  // namespace freshet
