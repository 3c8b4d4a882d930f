find_package(MPI REQUIRED COMPONENTS CXX GLOBAL)
find_package(Boost REQUIRED COMPONENTS mpi serialization GLOBAL)
freshet_layer(comm PUBLIC freshet_partition PRIVATE MPI::MPI_CXX Boost::mpi Boost::serialization)
target_compile_definitions(freshet_comm PRIVATE OMPI_SKIP_MPICXX)
