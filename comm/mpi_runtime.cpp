#include <array>

#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/mpi/exception.hpp>

#include <freshet/group.hpp>

#include "comm/mpi_transport.hpp"

namespace freshet {

struct MpiRuntime::Environment {
  boost::mpi::environment environment{boost::mpi::threading::multiple};
};

MpiRuntime::MpiRuntime() : environment_(std::make_unique<Environment>()) {}
MpiRuntime::~MpiRuntime() = default;

Group MpiRuntime::world() { return mpi_group(MPI_COMM_WORLD); }

Group MpiRuntime::this_host() {
  MPI_Comm host{};
  BOOST_MPI_CHECK_RESULT(MPI_Comm_split_type,
                         (MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
  return mpi_group(boost::mpi::communicator(host, boost::mpi::comm_take_ownership));
}

std::string MpiRuntime::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  BOOST_MPI_CHECK_RESULT(MPI_Get_library_version, (text.data(), &length));
  std::string const all = text.data();
  return all.substr(0, all.find_first_of(",\n"));
}

}  // namespace freshet
