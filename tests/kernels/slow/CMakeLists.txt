freshet_test(kernels_slow LIBRARIES freshet_engine RANKS 1 2 3 4)
