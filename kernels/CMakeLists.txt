find_package(OpenMP REQUIRED COMPONENTS CXX GLOBAL)
include(${PROJECT_SOURCE_DIR}/cmake/Kokkos.cmake)
freshet_layer(kernels PUBLIC freshet_comm freshet_kokkos PRIVATE OpenMP::OpenMP_CXX)
