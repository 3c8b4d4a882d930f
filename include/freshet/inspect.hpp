// How a source would be read, and what it holds. It needs neither MPI nor Kokkos.
#pragma once

#include <freshet/io.hpp>
#include <freshet/options.hpp>

namespace freshet {

struct Inspection {
  struct Change {
    Op op;
    std::string source;
    std::string target;
    double weight;
    std::optional<double> time;
  };

  Reading reading;
  std::vector<Change> first{};  // a few
  std::uint64_t changes = 0;
  std::uint64_t deletions = 0;
  std::uint64_t repeats = 0;  // insertions of an edge that is there, with nothing expiring
  std::uint64_t comments = 0;
  std::uint64_t left_out = 0;  // by --where
  std::uint64_t bad_lines = 0;
  std::optional<double> earliest{};
  std::optional<double> latest{};
  std::uint64_t out_of_order = 0;      // changes with an earlier time than one before them
  std::vector<std::string> notices{};  // with the first few bad lines
};

// Reads it as a stream, by the input options, to its end or to `limit`. Throws Error if a run could not.
Inspection inspect(std::string const& source, RunOptions const& options);

// One line, with its line end.
std::string to_json(Inspection const& inspection);

}  // namespace freshet
