// MPI as a transport.
#pragma once

#include <memory>

#include <mpi.h>

#include <freshet/group.hpp>

namespace freshet {

// Collective: works on a duplicate of `communicator`. Throws Error without MPI_THREAD_MULTIPLE.
Group mpi_group(MPI_Comm communicator);

}  // namespace freshet
