freshet_test(kernels LIBRARIES freshet_engine_run RANKS 1 2 3 4)
add_subdirectory(copies)
add_subdirectory(clusters)
