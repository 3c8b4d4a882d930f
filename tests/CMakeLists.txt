find_package(GTest REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Tests.cmake)

include_directories(${PROJECT_SOURCE_DIR} ${freshet_headers})

foreach(folder support base partition io comm kernels engine endurance verify report lab apps studies)
  add_subdirectory(${folder})
endforeach()

# Never built: this puts the stand-alone programs among the files that clang-tidy reads.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(freshet_linted OBJECT EXCLUDE_FROM_ALL ${fuzzers} ../apps/example/example.cpp)
target_link_libraries(freshet_linted PRIVATE freshet_flags freshet::freshet)

if(FRESHET_PYTHON_MODULE)
  add_subdirectory(python)
endif()
if(NOT FRESHET_SANITIZE)
  add_subdirectory(package)
endif()
