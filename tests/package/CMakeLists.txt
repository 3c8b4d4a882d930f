# Installs the build, and uses it from outside as a user would.
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed ${PROJECT_BINARY_DIR} ${MPIEXEC_EXECUTABLE}
         -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
freshet_uses_mpi(package 300)
