freshet_test(base LIBRARIES freshet_base)
