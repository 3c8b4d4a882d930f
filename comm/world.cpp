#include "comm/world.hpp"

#include <array>

#include <boost/mpi/environment.hpp>
#include <boost/mpi/exception.hpp>

#include "comm/mpi_transport.hpp"

namespace freshet {

World::World() : environment_(std::make_unique<boost::mpi::environment>(boost::mpi::threading::multiple)) {}
World::~World() = default;

Group World::group() { return Group(mpi_transport(MPI_COMM_WORLD)); }

int World::ranks_on_this_host() { return host_group().size(); }

Group World::host_group() {
  MPI_Comm host{};
  BOOST_MPI_CHECK_RESULT(MPI_Comm_split_type,
                         (MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host));
  Group group(mpi_transport(host));
  BOOST_MPI_CHECK_RESULT(MPI_Comm_free, (&host));
  return group;
}

std::string World::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  BOOST_MPI_CHECK_RESULT(MPI_Get_library_version, (text.data(), &length));
  std::string const all = text.data();
  return all.substr(0, all.find_first_of(",\n"));
}

}  // namespace freshet
