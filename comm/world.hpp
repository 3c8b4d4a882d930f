// Starts and ends MPI, for a program whose main() is Freshet's.
#pragma once

#include <memory>
#include <string>

#include "comm/group.hpp"

namespace boost::mpi {
class environment;
}

namespace freshet {

class World {
 public:
  World();
  ~World();

  // Collective: all ranks of the job.
  static Group group();
  // How many of the job's ranks run on this machine. Collective.
  static int ranks_on_this_host();
  // Collective: those ranks.
  static Group host_group();
  // The MPI library's name and version. Works without a World.
  static std::string library();

 private:
  std::unique_ptr<boost::mpi::environment> environment_;
};

}  // namespace freshet
