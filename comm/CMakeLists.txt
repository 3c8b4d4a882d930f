freshet_layer(comm PUBLIC freshet_partition PRIVATE MPI::MPI_CXX Boost::mpi Boost::serialization)
