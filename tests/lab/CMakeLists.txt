freshet_test(lab LIBRARIES freshet_lab freshet::kokkos)
set_tests_properties(lab PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)  # it starts Kokkos
set_tests_properties(lab PROPERTIES COST 100)  # the longest starts first
