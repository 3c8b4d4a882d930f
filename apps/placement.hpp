// What the launcher has made of this process: its cores, and whether a person is watching.
#pragma once

#include <optional>
#include <string>

namespace freshet {

struct Cores {
  int allowed;  // that this rank may run on
  int on_machine;
  int ranks_on_host;

  // Collective.
  static Cores find();

  // Workers for each analysis: this rank's share of the cores, less one for ingest.
  [[nodiscard]] int workers(int analyses, bool streaming) const;
  // What to do if binding keeps this rank's `threads` from cores that stand idle.
  [[nodiscard]] std::optional<std::string> advice(int threads) const;
};

// The terminal's width, if standard output ends at one.
std::optional<int> terminal_width();

}  // namespace freshet
