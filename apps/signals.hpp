// Signals that ask a run to stop.
#pragma once

#include <atomic>

namespace freshet {

// Returns a flag that SIGUSR1 sets. If the run has a checkpoint to save, so do SIGTERM, and SIGHUP unless it
// was being ignored. So does Ctrl-C on a single process; mpirun turns it into SIGTERM. A second Ctrl-C or
// SIGTERM ends a single process at once. Ranks get SIGTERM from the batch system and again from their
// launcher.
std::atomic<bool>& stop_on_signals(bool saves_checkpoint, bool is_single_process);

}  // namespace freshet
