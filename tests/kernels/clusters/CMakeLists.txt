freshet_test(kernels_clusters LIBRARIES freshet_engine RANKS 1 2 3 4)
