freshet_layer(kernels HEADERS analysis array executor kind round rows team
              PUBLIC freshet_comm PRIVATE freshet::kokkos OpenMP::OpenMP_CXX)
