freshet_test(kernels_clusters LIBRARIES freshet_engine_run RANKS 1 2 3 4)
