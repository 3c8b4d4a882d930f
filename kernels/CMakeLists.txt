freshet_layer(kernels HEADERS analysis executor kind round team
              PUBLIC freshet_comm PRIVATE freshet::kokkos)
if(Kokkos_ENABLE_CUDA)  # fmt 9 takes nvcc for a compiler without constexpr, and yet asks it for consteval
  target_compile_definitions(freshet_kernels PRIVATE FMT_USE_CONSTEXPR=1 FMT_CONSTEVAL=)
endif()
target_compile_options(freshet_kernels PRIVATE -fopenmp-simd)
