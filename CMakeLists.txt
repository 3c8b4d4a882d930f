cmake_minimum_required(VERSION 3.25)
project(Freshet VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Analyses a graph while the graph changes, across MPI ranks")

option(FRESHET_NATIVE "Use every instruction of the building machine; OFF gives a portable build" ON)
option(FRESHET_WERROR "Treat warnings as errors" OFF)
option(FRESHET_UNITY "Compile each folder as one unit, which makes a whole build three times faster" ON)
option(FRESHET_EMULATE_DEVICE "For tests: run kernels on copies as on a device, with memory of their own" OFF)
option(FRESHET_KAFKA "Read and write Kafka, if librdkafka is there" ON)
option(FRESHET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FRESHET_PYTHON_MODULE "Build the Python module (needs pybind11)" OFF)
option(FRESHET_BENCH "Build the benchmark's peers (needs GraphBLAS and igraph)" OFF)
set(FRESHET_REQUIRE_DEVICE "" CACHE STRING "Refuse a Kokkos without this back end, such as CUDA")
set(FRESHET_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# -O3 takes longer to build and runs no faster.
string(REPLACE "-O3" "-O2 -ftree-vectorize" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/Dependencies.cmake)
if(FRESHET_REQUIRE_DEVICE AND NOT Kokkos_ENABLE_${FRESHET_REQUIRE_DEVICE})
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no ${FRESHET_REQUIRE_DEVICE}. Set Kokkos_ROOT, in a fresh build folder.")
endif()
include(cmake/Layers.cmake)

foreach(layer base partition io comm kernels report engine verify lab)
  add_subdirectory(${layer})
endforeach()

add_library(freshet_public_headers INTERFACE)
target_include_directories(freshet_public_headers INTERFACE
  $<BUILD_INTERFACE:${freshet_headers}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The layers behind the public headers alone. A host that has no kernels of its own is spared Kokkos's compiler.
add_library(freshet_api INTERFACE)
target_compile_features(freshet_api INTERFACE cxx_std_20)
target_link_libraries(freshet_api INTERFACE freshet_public_headers MPI::MPI_CXX fmt::fmt Threads::Threads
  $<LINK_ONLY:freshet_engine_run> $<LINK_ONLY:freshet_lab> $<LINK_ONLY:freshet_report>)

add_subdirectory(apps)

include(cmake/Package.cmake)

if(FRESHET_PYTHON_MODULE)
  add_subdirectory(python)
endif()
if(FRESHET_BENCH)
  add_subdirectory(bench)
endif()
if(FRESHET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
