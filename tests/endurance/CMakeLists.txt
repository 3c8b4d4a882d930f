freshet_test(endurance LIBRARIES freshet_engine RANKS 1 2 3 4)
