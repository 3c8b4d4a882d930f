# The programs that Freshet is measured against. Each prints one JSON object.

add_custom_target(peers)

function(freshet_peer name)
  add_executable(${name}_peer ${name}_peer.cpp)
  target_link_libraries(${name}_peer PRIVATE freshet_flags freshet_io nlohmann_json::nlohmann_json ${ARGN})
  target_include_directories(${name}_peer PRIVATE ${PROJECT_SOURCE_DIR})
  add_dependencies(peers ${name}_peer)
endfunction()

find_library(GRAPHBLAS_LIBRARY graphblas REQUIRED)
pkg_check_modules(igraph REQUIRED IMPORTED_TARGET igraph)
freshet_peer(graphblas ${GRAPHBLAS_LIBRARY})
freshet_peer(igraph PkgConfig::igraph)
freshet_peer(machine)
freshet_peer(mpi freshet_comm MPI::MPI_CXX)
freshet_peer(transport freshet_comm MPI::MPI_CXX)

set(FRESHET_NETWORKIT "" CACHE PATH "The site-packages folder that holds NetworKit's headers and library")
if(FRESHET_NETWORKIT)
  find_library(NETWORKIT_LIBRARY networkit PATHS ${FRESHET_NETWORKIT} REQUIRED)
  # It was built against the newer C++ library of its environment.
  freshet_peer(networkit ${NETWORKIT_LIBRARY} ${FRESHET_NETWORKIT}/../../libstdc++.so.6 OpenMP::OpenMP_CXX)
  target_include_directories(networkit_peer SYSTEM PRIVATE ${FRESHET_NETWORKIT}/include)
endif()
