freshet_test(engine LIBRARIES freshet_engine_run RANKS 1 2 3 4)
