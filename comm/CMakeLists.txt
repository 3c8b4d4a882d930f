freshet_layer(comm HEADERS group halo
              PUBLIC freshet_partition PRIVATE MPI::MPI_CXX Boost::mpi Boost::serialization)
