add_library(freshet_mpi_test_main STATIC main.cpp scenario.cpp)
target_link_libraries(freshet_mpi_test_main PUBLIC freshet_flags freshet_engine_run freshet_verify GTest::gtest
                      freshet::kokkos)
target_compile_options(freshet_mpi_test_main PRIVATE $<$<CONFIG:Release>:-O0>)
set_target_properties(freshet_mpi_test_main PROPERTIES UNITY_BUILD ON)
