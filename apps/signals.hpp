// Signals that ask a run to stop.
#pragma once

#include <atomic>

namespace freshet {

// Returns a flag that SIGUSR1 sets, and SIGTERM if the run has a checkpoint to save. So does Ctrl-C on a
// single process; mpirun turns it into SIGTERM. A second Ctrl-C or SIGTERM ends the process at once.
std::atomic<bool> const& stop_on_signals(bool saves_checkpoint, bool is_single_process);

}  // namespace freshet
