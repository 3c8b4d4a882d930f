// MPI as a transport.
#pragma once

#include <memory>

#include <mpi.h>

#include "comm/transport.hpp"

namespace freshet {

// Collective: works on a duplicate of `communicator`. Throws Error without MPI_THREAD_MULTIPLE.
std::unique_ptr<Transport> mpi_transport(MPI_Comm communicator);

}  // namespace freshet
