# The target freshet_kokkos: Debian's Kokkos 3.4, or a cluster's own through -DKokkos_ROOT=...

find_package(Kokkos REQUIRED GLOBAL)
add_library(freshet_kokkos INTERFACE)
if(Kokkos_VERSION VERSION_GREATER_EQUAL 4 AND Kokkos_VERSION VERSION_LESS 13)
  target_link_libraries(freshet_kokkos INTERFACE Kokkos::kokkos)
else()
  # Debian's comes from Trilinos 13, whose number it bears. Its Kokkos::kokkos names a missing folder.
  target_include_directories(freshet_kokkos SYSTEM INTERFACE ${Kokkos_INCLUDE_DIRS})
  target_link_libraries(freshet_kokkos INTERFACE trilinos_kokkoscore)
endif()
