// The front door: one run, from its sources to its final results.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <mpi.h>

#include "engine/host.hpp"

namespace freshet {

// What a change can carry beside its ends.
struct EdgeData {
  double weight = 1;
  std::optional<double> time;  // in seconds; an edge without one never expires
};

// MPI, with MPI_THREAD_MULTIPLE, and Kokkos must be running for as long as it lives. What ends a run is
// thrown as an Error on every rank. An analysis that fails does not end it: the summary counts those.
class Engine {
 public:
  // Collective, with the same options on every rank. Checks them, and starts the run on threads of its
  // own and a duplicate of the communicator.
  Engine(MPI_Comm communicator, RunOptions options, Host host = {});
  // Without finish() this cancels the run, on all ranks.
  ~Engine();

  // Local, from any thread. One rank's changes keep their order. A push waits while the store is behind,
  // and returns false, without effect, once the run has ended. A bad name or number throws Error here.
  bool insert(std::string_view source, std::string_view target, EdgeData const& data = {});
  bool remove(std::string_view source, std::string_view target, std::optional<double> time = {});
  // Local. Returns true once this rank's changes so far come before any that a rank may push next.
  bool flush();

  // Collective, once. Ends the pushes, and waits for the rest of the input and the final results.
  Summary finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace freshet
