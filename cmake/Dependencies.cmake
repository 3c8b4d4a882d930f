# What the libraries link to. The installed package reads this too, since they are static.

find_package(Threads REQUIRED GLOBAL)
find_package(OpenMP REQUIRED COMPONENTS CXX GLOBAL)
find_package(MPI REQUIRED COMPONENTS CXX GLOBAL)
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 NEW)  # Boost's own package
endif()
find_package(Boost REQUIRED COMPONENTS mpi serialization GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(simdjson REQUIRED GLOBAL)
find_package(Iconv REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(freshet_codecs REQUIRED QUIET IMPORTED_TARGET GLOBAL zlib libzstd)
pkg_check_modules(freshet_xxhash REQUIRED QUIET IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(freshet_utf8proc REQUIRED QUIET IMPORTED_TARGET GLOBAL libutf8proc)
pkg_check_modules(freshet_curl REQUIRED QUIET IMPORTED_TARGET GLOBAL libcurl>=7.80)
pkg_check_modules(freshet_rdkafka QUIET IMPORTED_TARGET GLOBAL rdkafka>=1.7)
find_package(date REQUIRED GLOBAL)
find_library(FRESHET_LIBCSV csv REQUIRED)

# freshet::kokkos is Debian's Kokkos 3.4, or a cluster's own through -DKokkos_ROOT=...
set(CMAKE_CXX_EXTENSIONS OFF)  # as Kokkos would, with a warning
find_package(Kokkos REQUIRED GLOBAL)
add_library(freshet::kokkos INTERFACE IMPORTED GLOBAL)
if(Kokkos_VERSION VERSION_GREATER_EQUAL 4 AND Kokkos_VERSION VERSION_LESS 13)
  target_link_libraries(freshet::kokkos INTERFACE Kokkos::kokkos)
  if(Kokkos_ENABLE_CUDA)  # kernels call constexpr functions, such as those of std::span
    target_compile_options(freshet::kokkos INTERFACE --expt-relaxed-constexpr)
  endif()
else()
  # Debian's comes from Trilinos 13, whose number it bears. Its Kokkos::kokkos names a missing folder.
  target_include_directories(freshet::kokkos INTERFACE ${Kokkos_INCLUDE_DIRS})
  target_link_libraries(freshet::kokkos INTERFACE trilinos_kokkoscore)
endif()
