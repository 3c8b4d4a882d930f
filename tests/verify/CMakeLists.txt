freshet_test(verify LIBRARIES freshet_verify)
