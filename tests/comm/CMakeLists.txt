freshet_test(comm LIBRARIES freshet_comm RANKS 1 2 3 4 7)
