cmake_minimum_required(VERSION 3.25)
project(Freshet VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Analyses a graph while the graph changes, across MPI ranks")

option(FRESHET_NATIVE "Use every instruction of the building machine; OFF gives a portable build" ON)
option(FRESHET_WERROR "Treat warnings as errors" OFF)
option(FRESHET_UNITY "Compile each folder as one unit, which makes a whole build three times faster" ON)
option(FRESHET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FRESHET_BENCH "Build the benchmark's peers (needs GraphBLAS and igraph)" OFF)
set(FRESHET_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# -O3 takes longer to build and runs no faster.
string(REPLACE "-O3" "-O2 -ftree-vectorize" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# Lowest first: a layer includes only those above it in this list.
foreach(layer base partition io comm kernels engine verify report lab apps)
  add_subdirectory(${layer})
endforeach()

include(cmake/Package.cmake)

if(FRESHET_BENCH)
  add_subdirectory(bench)
endif()
if(FRESHET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
