freshet_layer(kernels PUBLIC freshet_comm freshet::kokkos PRIVATE OpenMP::OpenMP_CXX)
