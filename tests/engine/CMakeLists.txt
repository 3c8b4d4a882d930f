freshet_test(engine LIBRARIES freshet_engine RANKS 1 2 3 4)
