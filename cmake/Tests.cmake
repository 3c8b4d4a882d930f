# How tests are built and registered. Every test has a timeout.

# freshet_uses_mpi(TEST SECONDS [VARIABLE=VALUE...]) gives a test its timeout and environment.
# Each has a temporary folder of its own, since Open MPI removes a shared one while other tests start in it.
# Open MPI and Kokkos keep memory until the process ends, so leaks are sought only in tests without them.
function(freshet_uses_mpi test seconds)
  set(environment ${ARGN}
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_orte_tmpdir_base=${PROJECT_BINARY_DIR}/tests/mpi/${test}
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMP_WAIT_POLICY=passive
    ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0)
  set_tests_properties(${test} PROPERTIES TIMEOUT ${seconds} ENVIRONMENT "${environment}")
endfunction()

# freshet_test(NAME LIBRARIES lib... [RANKS n...])
# Makes NAME_test from the calling folder's *_test.cpp files, compiled as one unit so that GoogleTest
# is parsed once. With RANKS it runs under mpirun once for each count, however few cores there are.
function(freshet_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;RANKS")
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name}_test PRIVATE -Wno-dangling-else -O0)
  target_link_libraries(${name}_test PRIVATE freshet_flags ${arg_LIBRARIES} GTest::gmock)
  if(NOT arg_RANKS)
    target_link_libraries(${name}_test PRIVATE GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
    return()
  endif()
  target_link_libraries(${name}_test PRIVATE freshet_mpi_test_main)
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.${ranks}-ranks
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${name}_test>)
    freshet_uses_mpi(${name}.${ranks}-ranks 600)
  endforeach()
endfunction()
