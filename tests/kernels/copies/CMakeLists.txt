freshet_test(kernels_copies LIBRARIES freshet_engine RANKS 1 2 3 4)
